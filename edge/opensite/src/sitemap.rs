//! Sitemaps and sitemap indexes, by the protocol at sitemaps.org.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use quick_xml::events::Event;

/// Both are the protocol's.
const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 50 << 20;
const MAX_LOCATION_BYTES: usize = 2048;

/// What a sitemap lists.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sitemap {
    /// Whether its entries are other sitemaps.
    pub is_index: bool,
    /// Its entries, as far as it could be read.
    pub entries: Vec<SitemapEntry>,
    /// Why it could not be read to the end.
    pub problem: Option<String>,
}

/// A page, or in an index a sitemap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SitemapEntry {
    /// Its address, as written.
    pub location: String,
    /// Its `lastmod`. A date alone stands for that day's end in UTC.
    pub changed_by: Option<Timestamp>,
}

impl Sitemap {
    /// Reads a file, which may be gzipped. It is XML, or one URL to a line.
    pub fn parse(file: &[u8]) -> Self {
        let mut sitemap = Self::default();
        let read = if file.starts_with(&[0x1f, 0x8b]) {
            sitemap.read(BufReader::new(MultiGzDecoder::new(file).take(MAX_BYTES)))
        } else {
            sitemap.read(file)
        };
        Self { problem: read.err().map(|error| error.to_string()), ..sitemap }
    }

    fn push(&mut self, entry: SitemapEntry) -> Result<(), Box<dyn std::error::Error>> {
        if self.entries.len() == MAX_ENTRIES {
            return Err(format!("it has more than the limit of {MAX_ENTRIES} entries").into());
        }
        self.entries
            .extend((1..=MAX_LOCATION_BYTES).contains(&entry.location.len()).then_some(entry));
        Ok(())
    }

    fn read(&mut self, mut xml: impl BufRead) -> Result<(), Box<dyn std::error::Error>> {
        if xml.fill_buf()?.starts_with(b"http") {
            return xml.lines().try_for_each(|line| {
                self.push(SitemapEntry { location: line?.trim().to_owned(), changed_by: None })
            });
        }
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(xml), Vec::new());
        reader.config_mut().allow_dangling_amp = true;
        let (mut depth, mut text, mut entry) = (0, String::new(), SitemapEntry::default());
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer)? {
                Event::Start(root) if depth == 0 => {
                    self.is_index = match root.local_name().as_ref() {
                        "sitemapindex" => true,
                        "urlset" => false,
                        _ => return Err("it is not a sitemap".into()),
                    };
                    depth = 1;
                }
                Event::Start(_) if depth >= 16 => return Err("it is nested too deeply".into()),
                Event::Start(_) => (depth, text) = (depth + 1, String::new()),
                Event::Text(part) => text.push_str(&part),
                Event::CData(part) => text.push_str(&part),
                Event::GeneralRef(name) => {
                    text.push_str(&quick_xml::escape::unescape(&format!("&{};", &*name))?)
                }
                // Depth keeps out the `loc` of a page's images.
                Event::End(element) => {
                    match (depth, element.local_name().as_ref()) {
                        (3, "loc") => entry.location = text.trim().to_owned(),
                        (3, "lastmod") => entry.changed_by = changed_by(text.trim()),
                        (2, _) => self.push(std::mem::take(&mut entry))?,
                        (1, _) => return Ok(()),
                        _ => {}
                    }
                    depth -= 1;
                }
                Event::Empty(_) if depth == 0 => return Ok(()),
                Event::Eof if depth == 0 => return Err("it is not a sitemap".into()),
                Event::Eof => {
                    return Err("it is cut off, or larger than the limit of 50 MiB".into());
                }
                _ => {}
            }
        }
    }
}

fn changed_by(text: &str) -> Option<Timestamp> {
    let end_of_day =
        || TimeZone::UTC.to_timestamp(text.parse::<Date>().ok()?.tomorrow().ok()?.into()).ok();
    text.parse().ok().or_else(end_of_day)
}
