//! Responses that are not web pages.

use serde_json::json;
use sitely_content::ContentError;

use crate::read_as;

#[test]
fn plain_text_stays_text() {
    let content = read_as(
        "https://quay.test/a.txt",
        "text/plain; charset=latin1",
        b"# Caf\xe9 <b>\r\n  open\r\n\r\nEnd\r\n",
        |_| {},
    )
    .unwrap();
    assert_eq!(
        (&content["markdown"], &content["text"]),
        (&json!("\\# Café \\<b>  \nopen\n\nEnd"), &json!("# Café <b>\n  open\n\nEnd"))
    );
}

#[test]
fn markdown_keeps_its_structure_and_loses_its_scripts() {
    let file = "---\nkey: value\n---\nTides\n=====\n\n* [next](b.md) [bad](javascript:x)\n\n<script>alert(1)</script>\n\n```sh\nls\n```\n";
    for (url, content_type) in
        [("https://quay.test/a", "text/markdown"), ("https://quay.test/README.md", "text/plain")]
    {
        let content = read_as(url, content_type, file.as_bytes(), |_| {}).unwrap();
        assert_eq!(
            (&content["title"], &content["markdown"]),
            (
                &json!("Tides"),
                &json!("# Tides\n\n- [next](https://quay.test/b.md) bad\n\n```sh\nls\n```")
            )
        );
    }
}

#[test]
fn anything_else_names_its_type() {
    for content_type in ["image/png", "application/octet-stream"] {
        let outcome = read_as("https://quay.test/a", content_type, b"\x89PNG", |_| {});
        assert!(
            matches!(outcome, Err(ContentError::Unsupported(message)) if message.contains(content_type))
        );
    }
    assert_eq!(read_as("https://quay.test/a", "text/html", b"", |_| {}), Err(ContentError::Empty));
}

#[cfg(feature = "pdf")]
#[test]
fn a_pdf_gives_its_text_layer() {
    let pdf = include_bytes!("tides.pdf");
    let content = read_as("https://quay.test/a", "application/pdf", pdf, |_| {}).unwrap();
    assert_eq!(
        content["markdown"],
        "# Tide tables\n\nHigh water is at noon, and the harbour then opens to all boats.\n\nLow water follows."
    );
    let blank = String::from_utf8_lossy(pdf).replace("Tj", "Tx").replace("TJ", "Tx");
    for (body, why) in
        [(blank.as_bytes(), "has no text layer"), (b"%PDF-1.4 and no more", "is broken")]
    {
        let outcome = read_as("https://quay.test/a", "application/pdf", body, |_| {});
        assert!(
            outcome.as_ref().is_err_and(|error| error.to_string().contains(why)),
            "{outcome:?}"
        );
    }
    (0..pdf.len()).step_by(7).for_each(|cut| {
        _ = read_as(
            "https://quay.test/a",
            "application/pdf",
            &[&pdf[..cut], &pdf[cut + 1..]].concat(),
            |_| {},
        )
    });
}
