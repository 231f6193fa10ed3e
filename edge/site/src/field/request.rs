//! A request as a definition has it.

use super::TemplatePart;
use super::step::fill;
use crate::request::{Contents, Piece, Text};

#[derive(Debug, Default)]
pub(crate) struct RequestTemplate {
    /// Without one, a page is fetched from its own URL.
    pub(crate) url: Option<Vec<TemplatePart>>,
    pub(crate) contents: Contents<Vec<TemplatePart>>,
}

/// What the requests of a page need from the deployment.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Needs {
    /// Their names.
    pub secrets: Vec<String>,
    /// Whether any is not a GET.
    pub other_methods: bool,
}

impl RequestTemplate {
    /// Its URL as a reference, and the rest of it. `texts` gives those of a template's named placeholders.
    pub(crate) fn fill<E>(
        &self,
        texts: &mut impl FnMut(&[TemplatePart]) -> Result<Vec<String>, E>,
    ) -> Result<(Option<String>, Contents<Text>), E> {
        let url = self.url.as_ref().map(|url| Ok(fill(url, "", &texts(url)?))).transpose()?;
        let mut pieces = |template: &Vec<TemplatePart>| {
            let piece = |part: &[TemplatePart]| match part {
                [TemplatePart::Secret { name, url_encoded }] => {
                    Ok(Piece::Secret { name: name.clone(), url_encoded: *url_encoded })
                }
                _ => Ok(Piece::Text(fill(part, "", &texts(part)?))),
            };
            template.chunks(1).map(piece).collect()
        };
        Ok((url, self.contents.try_map(&mut pieces)?))
    }
}
