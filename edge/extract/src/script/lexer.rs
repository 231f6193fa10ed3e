//! JavaScript's words, strings and numbers.

use serde_json::{Number, Value};

use super::error::ScriptError;

pub(super) struct Lexer<'t> {
    text: &'t str,
    pub(super) rest: &'t str,
}

pub(super) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, rest: text }
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T, ScriptError> {
        let (at, found) = (self.text.len() - self.rest.len(), self.rest);
        Err(ScriptError::Syntax(match found {
            "" => format!("it ends where {what} should be"),
            _ => format!(
                "{what} should be at byte {at}, before {:?}",
                &found[..found.floor_char_boundary(20)]
            ),
        }))
    }

    /// The next character after any white space and comments.
    pub(super) fn peek(&mut self) -> Option<char> {
        loop {
            if let Some(next) = self
                .rest
                .bytes()
                .next()
                .filter(|byte| byte.is_ascii_graphic() && !matches!(byte, b'/' | b'<'))
            {
                return Some(next.into());
            }
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let comments = [("//", "\n"), ("/*", "*/"), ("<!--", "-->")];
            let Some((comment, end)) = comments
                .iter()
                .find_map(|(start, end)| Some((self.rest.strip_prefix(start)?, end)))
            else {
                return self.rest.chars().next();
            };
            self.rest = comment.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let is_whole = |rest: &&str| !(token.ends_with(is_in_name) && rest.starts_with(is_in_name));
        self.rest.strip_prefix(token).filter(is_whole).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn require(&mut self, token: &str) -> Result<(), ScriptError> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub(super) fn name(&mut self) -> Result<&'t str, ScriptError> {
        self.peek();
        match self.take_while(is_in_name) {
            "" => self.expected("a name"),
            name => Ok(name),
        }
    }

    fn take_while(&mut self, mut is_part: impl FnMut(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    /// `None` for one that JSON cannot hold.
    pub(super) fn number(&mut self, sign: &str) -> Result<Option<Value>, ScriptError> {
        let mut last = ' ';
        let written = self.take_while(|c| {
            let follows_e = matches!(std::mem::replace(&mut last, c), 'e' | 'E');
            is_in_name(c) || c == '.' || follows_e && matches!(c, '+' | '-')
        });
        if sign.is_empty()
            && let Ok(integer) = written.parse::<u64>()
        {
            return Ok(Some(integer.into()));
        }
        let digits = written.trim_end_matches('n').replace('_', "").to_ascii_lowercase();
        let in_base = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find_map(|(mark, base)| Some((digits.strip_prefix(mark)?, base)));
        let (whole, base) = in_base.unwrap_or((&digits, 10));
        if let Some(integer) =
            i128::from_str_radix(&format!("{sign}{whole}"), base).ok().and_then(Number::from_i128)
        {
            return Ok(Some(integer.into()));
        }
        match format!("{sign}{digits}").parse::<f64>() {
            // Minifiers write 1000 as `1e3`.
            Ok(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                Ok(Some((number as i64).into()))
            }
            Ok(number) => Ok(Number::from_f64(number).map(Value::from)),
            Err(_) => self.expected("a number"),
        }
    }

    /// `None` for a template with placeholders.
    pub(super) fn string(&mut self) -> Result<Option<String>, ScriptError> {
        let (quote, mut string, mut has_holes) = (self.next(), String::new(), false);
        let quote_byte =
            quote.and_then(|quote| u8::try_from(quote).ok()).filter(u8::is_ascii).unwrap_or(b'"');
        loop {
            let plain;
            (plain, self.rest) = self.rest.split_at(
                memchr::memchr2(quote_byte, b'\\', self.rest.as_bytes()).unwrap_or(self.rest.len()),
            );
            has_holes |= quote == Some('`') && plain.contains("${");
            string.push_str(plain);
            match self.next() {
                None => return self.expected("a closing quote"),
                Some('\\') => string.extend(self.escape()?),
                Some(_) => return Ok((!has_holes).then_some(string)),
            }
        }
    }

    fn escape(&mut self) -> Result<Option<char>, ScriptError> {
        let code = match self.next() {
            Some('u') if self.rest.starts_with('{') => {
                let digits = self.rest.bytes().skip(1).take_while(u8::is_ascii_hexdigit).count();
                self.next();
                (self.hex(digits)?, self.next()).0
            }
            Some('u') => match self.hex(4)? {
                high @ 0xD800..0xDC00
                    if self.rest.get(..3).is_some_and(|low| low.eq_ignore_ascii_case("\\ud")) =>
                {
                    self.rest = &self.rest[2..];
                    0x10000 + ((high & 0x3FF) << 10 | self.hex(4)? & 0x3FF)
                }
                code => code,
            },
            Some('x') => self.hex(2)?,
            Some('\n') | None => return Ok(None),
            Some(c) => {
                let named = [
                    ('n', '\n'),
                    ('r', '\r'),
                    ('t', '\t'),
                    ('b', '\u{8}'),
                    ('f', '\u{c}'),
                    ('v', '\u{b}'),
                    ('0', '\0'),
                ];
                return Ok(Some(
                    named.iter().find(|(name, _)| *name == c).map_or(c, |(_, meant)| *meant),
                ));
            }
        };
        Ok(Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)))
    }

    fn hex(&mut self, digits: usize) -> Result<u32, ScriptError> {
        let read = self
            .rest
            .split_at_checked(digits)
            .and_then(|(hex, rest)| Some((u32::from_str_radix(hex, 16).ok()?, rest)));
        let Some((code, rest)) = read else { return self.expected("hex digits") };
        self.rest = rest;
        Ok(code)
    }

    /// Passes over code, up to the `,`, `;` or closing bracket that ends it.
    pub(super) fn skip_code(&mut self) -> Result<(), ScriptError> {
        let (mut depth, mut last) = (0_usize, '(');
        while let Some(next) = self.peek() {
            match next {
                ',' | ';' | ')' | ']' | '}' if depth == 0 => return Ok(()),
                '"' | '\'' | '`' => _ = self.string()?,
                'r' if self.eat("return") => {
                    last = '(';
                    continue;
                }
                // Where no value has just ended, a slash starts a regex.
                '/' if "(,=:[!&|?{;".contains(last) => {
                    let (mut is_escaped, mut in_class) = (true, false);
                    self.take_while(|c| {
                        let is_plain = !std::mem::replace(&mut is_escaped, false);
                        is_escaped = is_plain && c == '\\';
                        in_class = is_plain && c == '[' || in_class && !(is_plain && c == ']');
                        !is_plain || in_class || c != '/'
                    });
                    self.next();
                }
                _ => {
                    depth = depth + usize::from("([{".contains(next))
                        - usize::from(")]}".contains(next));
                    self.next();
                }
            }
            last = next;
        }
        if depth == 0 { Ok(()) } else { self.expected("a closing bracket") }
    }
}
