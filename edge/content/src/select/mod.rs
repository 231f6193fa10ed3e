//! Which of a page's segments are its main content.
//!
//! One forest scores each segment by its text, its markup and its place. A second corrects each score by the
//! scores around it. The best segments are then taken, and the tables, lists and code among them made whole.

mod choice;
mod context;
mod features;
mod markup;
mod surroundings;
mod totals;

use sitely_api::PageType;

pub(crate) use self::choice::kept_nodes;
pub use self::context::add_context;
pub use self::features::features;
use crate::layout::Layout;
use crate::model::{Model, PAGE_TYPES, probability};

pub(crate) struct Selection {
    pub(crate) is_content: Vec<bool>,
    /// Each type of page, with its chance.
    pub(crate) types: [(PageType, f32); PAGE_TYPES.len()],
}

impl Selection {
    pub(crate) fn of(layout: &Layout, model: &Model) -> Self {
        let types = model.lexicon.page_types(&layout.distinct_words());
        let mut table = features(layout, &model.lexicon, &types);
        let mut scores = vec![0; table.rows];
        model.first.score(&table, &mut scores);
        add_context(layout, &scores, &mut table);
        model.second.score(&table, &mut scores);
        let chances: Vec<_> = scores.into_iter().map(probability).collect();
        let types = std::array::from_fn(|index| (PAGE_TYPES[index], types[index]));
        let mut selection = Self { is_content: Vec::new(), types };
        selection.is_content =
            choice::choose(layout, &chances, selection.chance_of(PageType::Forum) > 0.4);
        selection
    }

    pub(crate) fn chance_of(&self, page_type: PageType) -> f32 {
        self.types.iter().filter(|(own, _)| *own == page_type).map(|(_, chance)| chance).sum()
    }
}
