//! `srcset`, by the HTML standard's grammar: a URL may hold commas, and ends at white space.

/// The URL of the widest candidate, or else of the densest. Of equals, the first.
pub fn largest_candidate(srcset: &str) -> Option<&str> {
    let is_space = |c: char| c.is_ascii_whitespace();
    let (mut rest, mut largest) = (srcset, None);
    loop {
        rest = rest.trim_start_matches(|c| is_space(c) || c == ',');
        if rest.is_empty() {
            return largest.map(|(_, url)| url);
        }
        let (url, after) = rest.split_once(is_space).unwrap_or((rest, ""));
        let descriptor;
        (descriptor, rest) = if url.ends_with(',') {
            ("", after)
        } else {
            after.split_once(',').unwrap_or((after, ""))
        };
        let size = size(descriptor.split(is_space).find(|word| !word.is_empty()).unwrap_or("1x"));
        // A `data:` URL stands in until a script loads the picture.
        if size.is_some()
            && !url.starts_with("data:")
            && largest.is_none_or(|(most, _)| size > most)
        {
            largest = Some((size, url.trim_end_matches(',')));
        }
    }
}

/// Whether it is a width, and its number.
fn size(descriptor: &str) -> Option<(bool, f64)> {
    let number = descriptor.strip_suffix(['w', 'x'])?.parse::<f64>().ok()?;
    number.is_finite().then_some((descriptor.ends_with('w'), number))
}
