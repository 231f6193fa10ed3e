//! What reading a list gives.

use super::cell::is_url;

/// One entry of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListEntry {
    /// Where it starts in the file, from 1.
    pub line: usize,
    /// As it was written, without the space round it.
    pub text: String,
}

impl ListEntry {
    /// What is wrong with it, beyond what is wrong with any text that is no URL.
    pub fn fault(&self) -> Option<&'static str> {
        if self.text.is_empty() {
            Some("its cell for the URL is empty")
        } else if self.text.contains(char::REPLACEMENT_CHARACTER) {
            Some("it is not UTF-8; save the list as UTF-8")
        } else if !self.text.contains(':') && !is_url(&self.text) {
            Some("it is not a URL")
        } else {
            None
        }
    }
}

/// Why a file is not read at all.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ListError {
    /// It is a workbook, or the like.
    #[error("the list is not text; save it as CSV or plain text, in UTF-8")]
    NotText,
    /// Several columns have URLs.
    #[error(
        "columns {0} and {1} of the list both have URLs; give the one to read the heading `url`"
    )]
    TwoColumns(usize, usize),
    /// Every line has the same number of this character.
    #[error(
        "every line of the list has `{0}`, which may end a column or be part of the URL; add a first line that names each column, such as `url` or `url{0}name`"
    )]
    Ambiguous(char),
    /// It is past the caller's limit.
    #[error("the list has more than the limit of {0} entries")]
    TooLong(usize),
}
