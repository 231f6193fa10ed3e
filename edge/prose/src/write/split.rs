//! Cuts a block in two. Cutting its Markdown instead could leave a fence open, and make markup of the code in it.

use crate::block::{Block, Line, Piece, Span};

/// Two blocks of the same kind, unless it cannot be cut.
pub(super) fn halves(block: &Block) -> Option<(Block, Block)> {
    Some(match block {
        Block::Heading(_, line) | Block::Paragraph(line) => {
            let (first, second) = line_halves(line)?;
            let first = if let Block::Heading(level, _) = block {
                Block::Heading(*level, first)
            } else {
                Block::Paragraph(first)
            };
            (first, Block::Paragraph(second))
        }
        Block::Code { language, text } => {
            let code =
                |text: &str| Block::Code { language: language.clone(), text: text.to_owned() };
            let (first, second) = text_halves(text, &["\n"])?;
            (code(first.trim_end()), code(second))
        }
        Block::Quote(blocks) => {
            let (first, second) = blocks_halves(blocks)?;
            (Block::Quote(first), Block::Quote(second))
        }
        Block::Note(number, blocks) => {
            let (first, second) = blocks_halves(blocks)?;
            (Block::Note(*number, first), Block::Quote(second))
        }
        Block::List { start, items } => {
            let (first, second, skipped) = match &items[..] {
                [only] => {
                    blocks_halves(only).map(|(first, second)| (vec![first], vec![second], 0))?
                }
                _ => (
                    items[..items.len() / 2].to_vec(),
                    items[items.len() / 2..].to_vec(),
                    items.len() / 2,
                ),
            };
            (
                Block::List { start: *start, items: first },
                Block::List { start: start.map(|start| start + skipped), items: second },
            )
        }
        Block::Table(rows) if rows.len() > 2 => {
            let (first, second) = rows.split_at(rows.len().div_ceil(2));
            (Block::Table(first.to_vec()), Block::Table([&rows[..1], second].concat()))
        }
        Block::Table(rows) => return halves(&as_list(rows)),
        Block::Math(_) | Block::Rule => return None,
    })
}

/// A table that cannot be cut by its rows goes on as its cells.
pub(super) fn as_list(rows: &[Vec<Line>]) -> Block {
    let cells = rows.iter().flatten().filter(|cell| !cell.is_empty());
    Block::List {
        start: None,
        items: cells.map(|cell| vec![Block::Paragraph(cell.clone())]).collect(),
    }
}

fn blocks_halves(blocks: &[Block]) -> Option<(Vec<Block>, Vec<Block>)> {
    match blocks {
        [] => None,
        [only] => halves(only).map(|(first, second)| (vec![first], vec![second])),
        _ => Some((blocks[..blocks.len() / 2].to_vec(), blocks[blocks.len() / 2..].to_vec())),
    }
}

/// Within the span at its middle if that is text, and else beside it.
fn line_halves(line: &Line) -> Option<(Line, Line)> {
    let length = |span: &Span| match &span.piece {
        Piece::Text(text)
        | Piece::Code(text)
        | Piece::Math(text)
        | Piece::Picture { url: text, .. } => text.len(),
        Piece::NoteMark(_) | Piece::Break => 1,
    };
    let mut before_middle = line.iter().map(length).sum::<usize>() / 2;
    let middle = line.iter().position(|span| {
        before_middle.checked_sub(length(span)).map(|left| before_middle = left).is_none()
    })?;
    let with = |piece: Piece| [Span { piece, ..line[middle].clone() }];
    let parts = match &line[middle].piece {
        Piece::Text(text) => text_halves(text, &[". ", "? ", "! ", "。", ", ", " "])
            .map(|(first, second)| (Piece::Text(first.into()), Piece::Text(second.into()))),
        Piece::Code(code) => text_halves(code, &[" "])
            .map(|(first, second)| (Piece::Code(first.into()), Piece::Code(second.into()))),
        _ => None,
    };
    // Half of a short link is no shorter, since both halves have its address.
    let is_worth_cutting =
        line[middle].link.as_ref().is_none_or(|url| length(&line[middle]) > url.len());
    let (first, second) = match parts.filter(|_| is_worth_cutting && length(&line[middle]) > 16) {
        Some((first, second)) => (
            [&line[..middle], &with(first)].concat(),
            [&with(second), &line[middle + 1..]].concat(),
        ),
        None => (line[..middle.max(1)].to_vec(), line[middle.max(1)..].to_vec()),
    };
    Some((trimmed(first), trimmed(second)))
        .filter(|(first, second)| !first.is_empty() && !second.is_empty())
}

fn trimmed(mut line: Line) -> Line {
    let is_blank = |span: &Span| {
        span.piece == Piece::Break
            || matches!(&span.piece, Piece::Text(text) | Piece::Code(text) if text.trim().is_empty())
    };
    line.truncate(line.iter().rposition(|span| !is_blank(span)).map_or(0, |last| last + 1));
    line.drain(..line.iter().take_while(|span| is_blank(span)).count());
    if let Some(Piece::Text(text) | Piece::Code(text)) =
        line.first_mut().map(|span| &mut span.piece)
    {
        *text = text.trim_start().to_owned();
    }
    if let Some(Piece::Text(text) | Piece::Code(text)) = line.last_mut().map(|span| &mut span.piece)
    {
        text.truncate(text.trim_end().len());
    }
    line
}

/// After the best of `ends` that its middle half has, and else at its middle.
fn text_halves<'t>(text: &'t str, ends: &[&str]) -> Option<(&'t str, &'t str)> {
    let [from, middle, to] =
        [1, 2, 3].map(|quarter| text.floor_char_boundary(text.len() / 4 * quarter));
    let cut = ends.iter().find_map(|end| {
        let at = text[middle..to]
            .find(end)
            .map(|at| middle + at)
            .or_else(|| Some(from + text[from..middle].rfind(end)?))?;
        Some(at + end.len())
    });
    Some(text.split_at(cut.unwrap_or(middle)))
        .filter(|(first, second)| !first.is_empty() && !second.is_empty())
}
