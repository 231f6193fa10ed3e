//! Counts the attributes of a tag that html5ever is still reading, which it does not tell.
//!
//! Where the tag began is unknown, so every start is followed at once, by the standard's states.

use State::*;

#[derive(Clone, Copy)]
enum State {
    TagName,
    BeforeName,
    Name,
    AfterName,
    BeforeValue,
    DoubleQuoted,
    SingleQuoted,
    Unquoted,
}

const STATES: [State; 8] =
    [TagName, BeforeName, Name, AfterName, BeforeValue, DoubleQuoted, SingleQuoted, Unquoted];

impl State {
    /// The next state, and the attributes that `byte` starts. `None` where the tag ends.
    fn after(self, byte: u8) -> Option<(Self, usize)> {
        let is_space = byte.is_ascii_whitespace();
        let next = match (self, byte) {
            (DoubleQuoted, b'"') | (SingleQuoted, b'\'') => BeforeName,
            (DoubleQuoted | SingleQuoted, _) => self,
            (_, b'>') => return None,
            (BeforeValue, _) if is_space => self,
            (BeforeValue, b'"') => DoubleQuoted,
            (BeforeValue, b'\'') => SingleQuoted,
            (BeforeValue | Unquoted, _) if !is_space => Unquoted,
            (Name | AfterName, b'=') => BeforeValue,
            (Name | AfterName, _) if is_space => AfterName,
            _ if is_space || byte == b'/' => BeforeName,
            (BeforeName | AfterName, _) => return Some((Name, 1)),
            _ => self,
        };
        Some((next, 0))
    }
}

pub(super) struct LongTag {
    read: usize,
    /// By state, the most attributes of any tag that would be in it now.
    counts: [Option<usize>; STATES.len()],
}

impl LongTag {
    /// A tag whose name starts at `offset` or later.
    pub(super) fn after(offset: usize) -> Self {
        Self { read: offset, counts: Default::default() }
    }

    /// The most that it can have by the end of `source`, which is a longer part of the page each time.
    pub(super) fn attributes_in(&mut self, source: &str) -> usize {
        let source = source.as_bytes();
        while let Some(&byte) = source.get(self.read) {
            let may_start = matches!(source[..self.read], [.., b'<'] | [.., b'<', b'/']);
            self.take(byte, may_start);
            self.read += 1;
            // A long tag is mostly one long value, such as a picture's data.
            if !matches!(byte, b'<' | b'/') && self.is_only_in_quotes() {
                let rest = &source[self.read..];
                self.read += memchr::memchr3(b'"', b'\'', b'<', rest).unwrap_or(rest.len());
            }
        }
        self.counts.into_iter().flatten().max().unwrap_or(0)
    }

    fn take(&mut self, byte: u8, may_start: bool) {
        let mut counts = [None; STATES.len()];
        if may_start && byte.is_ascii_alphabetic() {
            counts[TagName as usize] = Some(0);
        }
        for (state, count) in STATES.into_iter().zip(self.counts) {
            if let Some(count) = count
                && let Some((next, more)) = state.after(byte)
            {
                counts[next as usize] = counts[next as usize].max(Some(count + more));
            }
        }
        self.counts = counts;
    }

    fn is_only_in_quotes(&self) -> bool {
        let mut states = STATES.into_iter().zip(self.counts);
        states.all(|(state, count)| count.is_none() || matches!(state, DoubleQuoted | SingleQuoted))
    }
}
