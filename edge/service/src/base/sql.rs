//! A short way to write a statement.

/// SQL, and then the values of its `?1`, `?2` and so on.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        sitely_kv_adapters::Statement::new($text)$(.bind($value))*
    };
}

pub(crate) use sql;
