//! Sitemaps and sitemap indexes, by the protocol at sitemaps.org.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use quick_xml::events::{BytesStart, Event};

/// Both are the protocol's.
const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 50 << 20;
const MAX_LOCATION_BYTES: usize = 2048;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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
    /// Reads a file, which may be gzipped. It is a sitemap in XML, an RSS or Atom feed, or one URL to a line.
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
        let start = xml.fill_buf()?;
        let padding = start.len()
            - start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).trim_ascii_start().len();
        xml.consume(padding);
        if xml.fill_buf()?.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"http")) {
            return xml.lines().try_for_each(|line| {
                self.push(SitemapEntry { location: line?.trim().to_owned(), changed_by: None })
            });
        }
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(xml), Vec::new());
        reader.config_mut().allow_dangling_amp = true;
        let (mut depth, mut text, mut entry) = (0_i32, String::new(), SitemapEntry::default());
        // RSS has its entries within a `channel`.
        let mut entry_depth = 2;
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer)? {
                Event::Start(root) if depth == 0 => {
                    (self.is_index, entry_depth) = match root.local_name().as_ref() {
                        "sitemapindex" => (true, 2),
                        "urlset" | "feed" => (false, 2),
                        "rss" => (false, 3),
                        _ => return Err("it is not a sitemap".into()),
                    };
                    depth = 1;
                }
                Event::Start(_) if depth >= 16 => return Err("it is nested too deeply".into()),
                Event::Start(element) => {
                    (depth, text) = (depth + 1, String::new());
                    entry.take_atom_link(&element, depth == entry_depth + 1)?;
                }
                Event::Empty(element) if depth > 0 => {
                    entry.take_atom_link(&element, depth == entry_depth)?
                }
                Event::Text(part) => text.push_str(&part),
                Event::CData(part) => text.push_str(&part),
                Event::GeneralRef(name) => {
                    text.push_str(&quick_xml::escape::unescape(&format!("&{};", &*name))?)
                }
                // Depth keeps out the `loc` of a page's images.
                Event::End(element) => {
                    match (depth - entry_depth, element.local_name().as_ref()) {
                        _ if depth == 1 => return Ok(()),
                        (1, "loc" | "link") if entry.location.is_empty() => {
                            entry.location = text.trim().to_owned()
                        }
                        (1, "lastmod" | "updated" | "pubDate") => {
                            entry.changed_by = changed_by(text.trim())
                        }
                        (0, "url" | "sitemap" | "item" | "entry") => {
                            self.push(std::mem::take(&mut entry))?
                        }
                        // Such as a feed's picture, which has a `link` too.
                        (0, _) => entry = SitemapEntry::default(),
                        _ => {}
                    }
                    depth -= 1;
                }
                Event::Empty(_) => return Ok(()),
                Event::Eof if depth == 0 => return Err("it is not a sitemap".into()),
                Event::Eof => {
                    return Err("it is cut off, or larger than the limit of 50 MiB".into());
                }
                _ => {}
            }
        }
    }
}

impl SitemapEntry {
    /// Takes the address of an Atom entry's page, if `element` is the link to it.
    fn take_atom_link(
        &mut self,
        element: &BytesStart<'_>,
        is_in_entry: bool,
    ) -> quick_xml::Result<()> {
        if is_in_entry
            && element.local_name().as_ref() == "link"
            && self.location.is_empty()
            && element.try_get_attribute("rel")?.is_none_or(|rel| &*rel.value == "alternate")
            && let Some(href) = element.try_get_attribute("href")?
        {
            self.location = quick_xml::escape::unescape(&href.value)?.trim().to_owned();
        }
        Ok(())
    }
}

fn changed_by(text: &str) -> Option<Timestamp> {
    let end_of_day =
        || TimeZone::UTC.to_timestamp(text.parse::<Date>().ok()?.tomorrow().ok()?.into()).ok();
    let as_in_rss = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    text.parse().ok().or_else(end_of_day).or_else(as_in_rss)
}
