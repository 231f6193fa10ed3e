//! Any bytes give a record, which has cards and survives being stored.
#![no_main]

use sitely_opensite::{Reader, Record, Visit};

libfuzzer_sys::fuzz_target!(|page: &[u8]| {
    let mut reader =
        Reader::new(Visit::new("https://example.com/a".parse().unwrap(), Default::default()));
    let _ = reader.write(page);
    let mut record = reader.finish().record;
    record.conclude(None);
    record.preview();
    // Advice is worked out again for a stored record.
    record.sitely.advice.clear();
    let stored = serde_json::to_string(&record).unwrap();
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<Record>(&stored).unwrap()).unwrap(),
        stored
    );
});
