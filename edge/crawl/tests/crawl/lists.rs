use sitely_crawl::{ListError, read_list};

const A: &str = "https://a.test/1";
const B: &str = "https://b.test/x,y?q=1;2";

fn texts(file: &[u8], is_csv: bool) -> Result<Vec<String>, ListError> {
    Ok(read_list(file, is_csv, 10)?.into_iter().map(|entry| entry.text).collect())
}

#[test]
fn lists_are_read_as_people_save_them() {
    for file in [
        format!("{A}\n{B}"),
        format!("\u{feff}{A} \r\n\r\n\t{B}\r\n"),
        format!("{A}\r{B}\r"),
        format!("# Mine\n{A} # the first\n\u{200b}{B}\n"),
        format!("- {A}\n2. {B}\n"),
        format!("My pages\n\nURL\n{A}\n\"{B}\"\n"),
        format!("url,name\n{A},Oak\n\"{B}\",\"Ash,\nlarge\"\n,\n"),
        format!("sep=;\nName;Preis;Produktseite\nOak;12,50;{A}\nAsh;3.10;\"{B}\"\n"),
        format!(
            "Report,,\n,,\nimage,Page URL,price\nhttps://c.test/a.png,{A},1.5\nhttps://c.test/b.png,\"{B}\",2\n"
        ),
        format!("#\tlink\n1\t{A}\n2\t{B}\n"),
        format!("{A}\tOak\n{B}\tAsh\n"),
        format!("Oak,{A}\nAsh,\"{B}\"\n"),
    ] {
        for is_csv in [false, true] {
            assert_eq!(texts(file.as_bytes(), is_csv), Ok(vec![A.into(), B.into()]), "{file:?}");
        }
    }
    let utf_16: Vec<u8> =
        format!("\u{feff}url\r\n{A}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(texts(&utf_16, false), Ok(vec![A.into()]));
    for file in [format!("{A}, {A}"), format!("{A} {A}"), format!("{A},\n{A},\n")] {
        assert_eq!(texts(file.as_bytes(), false), Ok(vec![A.into(), A.into()]), "{file:?}");
    }
}

#[test]
fn what_could_be_read_two_ways_is_refused() {
    let file = b"https://a.test/1,12\nhttps://a.test/2,13\n";
    assert_eq!(texts(file, false), Err(ListError::Ambiguous(',')));
    assert_eq!(texts(file, true).unwrap(), [A, "https://a.test/2"]);
    assert_eq!(texts(&[b"url\n", &file[..]].concat(), true).unwrap()[0], "https://a.test/1,12");
    assert_eq!(
        texts(format!("from,to\n{A},{A}").as_bytes(), true),
        Err(ListError::TwoColumns(1, 2))
    );
    assert_eq!(texts(b"PK\x03\x04\x14\0", true), Err(ListError::NotText));
    assert_eq!(texts(format!("{A}\n").repeat(11).as_bytes(), false), Err(ListError::TooLong(10)));
}

#[test]
fn a_bad_entry_keeps_its_line() {
    let file = b"name,url\nOak,a.test/1\n\nAsh,\nElm,12.50\nYew,https://a.test/caf\xe9\n";
    let entries = read_list(file, true, 10).unwrap();
    let faults: Vec<_> = entries.iter().map(|entry| (entry.line, entry.fault())).collect();
    assert_eq!(
        faults,
        [
            (2, None),
            (4, Some("its cell for the URL is empty")),
            (5, Some("it is not a URL")),
            (6, Some("it is not UTF-8; save the list as UTF-8"))
        ]
    );
}
