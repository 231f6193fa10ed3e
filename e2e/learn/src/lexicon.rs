//! Learns what each word says: of a segment, of an element, and of a page's type.

use sitely_content::learning::{Entry, LEVELS, Lexicon, PAGE_TYPES, TYPE_UNITS, Word};

use crate::example::Example;

/// A word that fewer sites use could be one site's own.
const MIN_SITES: usize = 10;
/// A word's evidence is mixed with that of this many average sites.
const DOUBT: f32 = 3.0;
const AVERAGE: [f32; 2] = [0.44, 0.1];
const EPOCHS: usize = 25;

/// Each site has one vote, however many of its pages there are.
pub(crate) fn learn(examples: &[&Example]) -> Lexicon {
    let (mut votes, mut sites) = (vec![[0.0_f32; 3]; 1 << 16], vec![Vec::new(); 1 << 16]);
    for example in examples {
        let vote = 1.0 / examples.iter().filter(|other| other.site == example.site).count() as f32;
        for (word, [content, fit]) in &example.evidence {
            let own = &mut votes[usize::from(word.0)];
            *own = [own[0] + vote * content, own[1] + vote * fit, own[2] + vote];
        }
        for word in &example.words {
            let own = &mut sites[usize::from(word.0)];
            if own.len() < 4 * MIN_SITES && !own.contains(&example.site) {
                own.push(example.site);
            }
        }
    }
    let entry = |word: u16| {
        let own = votes[usize::from(word)];
        let [content, fit] = [0, 1].map(|part| {
            ((own[part] + DOUBT * AVERAGE[part]) / (own[2] + DOUBT) * (LEVELS - 1) as f32).round()
                as u8
        });
        Entry { word: Word(word), content, fit, types: Default::default() }
    };
    // So many rare words share each hash that a few sites prove nothing.
    let is_common = |word: &u16| {
        sites[usize::from(*word)].len() >= 3 * MIN_SITES
            || votes[usize::from(*word)][2] >= 1.5 * MIN_SITES as f32
    };
    let mut entries: Vec<_> = (0..=u16::MAX).filter(is_common).map(entry).collect();
    learn_types(examples, &mut entries);
    Lexicon::new(entries)
}

/// Logistic regression, with each word left out half the time so that none is relied on.
fn learn_types(examples: &[&Example], entries: &mut [Entry]) {
    let known = |example: &Example| {
        example
            .words
            .iter()
            .filter_map(|word| entries.binary_search_by_key(word, |own| own.word).ok())
            .collect::<Vec<_>>()
    };
    let mut pages: Vec<_> =
        examples.iter().filter_map(|own| Some((own.page_type?, known(own)))).collect();
    let (mut weights, mut random) =
        (vec![[0.0_f32; PAGE_TYPES.len()]; entries.len()], fastrand::Rng::with_seed(1));
    for epoch in 0..EPOCHS {
        random.shuffle(&mut pages);
        for (page_type, words) in &pages {
            let seen: Vec<_> = words.iter().filter(|_| random.bool()).collect();
            let (scale, rate) = (
                2.0 / (words.len() as f32 + 1.0).sqrt(),
                0.6 * (1.0 - epoch as f32 / EPOCHS as f32),
            );
            let odds: [f32; PAGE_TYPES.len()] = std::array::from_fn(|own| {
                (scale * seen.iter().map(|word| weights[**word][own]).sum::<f32>()).exp()
            });
            for (index, own) in PAGE_TYPES.iter().enumerate() {
                let error = f32::from(own == page_type) - odds[index] / odds.iter().sum::<f32>();
                seen.iter().for_each(|word| weights[**word][index] += rate * scale * error);
            }
        }
    }
    entries.iter_mut().zip(weights).for_each(|(entry, own)| {
        entry.types = own.map(|weight| (weight * TYPE_UNITS).round() as i8)
    });
}
