//! A page's video, audio and player, from its card tags and its JSON-LD.

use url::Url;

use super::subject::Subject;
use crate::tag::Tags;
use crate::text::{pixels, same_place};
use crate::{Kind, Media, Player, Record};

const VIDEO_ENDINGS: [&str; 7] = ["mp4", "m4v", "webm", "mov", "ogv", "m3u8", "mpd"];
const AUDIO_ENDINGS: [&str; 8] = ["mp3", "m4a", "aac", "ogg", "oga", "opus", "wav", "flac"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Video,
    Audio,
    Player,
}

/// Pages put files and players under the same keys, so each address is sorted by its type, or else by its ending.
pub(super) fn fill(record: &mut Record, subject: &Subject, tags: &Tags<'_>) {
    let is_played = matches!(subject.kind(), Some(Kind::Video | Kind::Audio | Kind::Episode));
    let of_json_ld = |key| {
        is_played.then_some(())?;
        let size = |key| subject.number(key);
        let url = subject.texts(key).find_map(|url| tags.url(&url))?;
        Some(Media { url, media_type: None, width: size("width"), height: size("height") })
    };
    let candidates = [
        ("twitter:player", declared(tags, "twitter:player"), Some(Sort::Player)),
        ("og:video", declared(tags, "og:video"), None),
        ("og:audio", declared(tags, "og:audio"), None),
        ("twitter:player:stream", declared(tags, "twitter:player:stream"), None),
        ("JSON-LD", of_json_ld("contentUrl").into_iter().collect(), None),
        ("JSON-LD", of_json_ld("embedUrl").into_iter().collect(), Some(Sort::Player)),
    ];
    let here = record.final_url().clone();
    for (source, found, usual) in candidates {
        for media in found.into_iter().filter(|media| !is_same_page(&media.url, &here)) {
            match sort_of(&media).or(usual) {
                Some(Sort::Video) if record.sitely.video.is_none() => {
                    record.sitely.video = record.credit("video", Some((media, source)));
                }
                Some(Sort::Audio) if record.sitely.audio.is_none() => {
                    let audio = Media { width: None, height: None, ..media };
                    record.sitely.audio = record.credit("audio", Some((audio, source)));
                }
                Some(Sort::Player) if record.sitely.player.is_none() => {
                    let player = Player::new(media.url, media.width, media.height);
                    record.sitely.player = record.credit("player", Some((player, source)));
                }
                _ => {}
            }
        }
    }
}

fn is_same_page(one: &Url, other: &Url) -> bool {
    same_place(one, other) && one.query() == other.query()
}

fn sort_of(media: &Media) -> Option<Sort> {
    let ending = media.url.path().rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    match media.media_type.as_deref().unwrap_or_default() {
        "text/html" => Some(Sort::Player),
        own if own.starts_with("audio/") && !own.contains("vnd.facebook") => Some(Sort::Audio),
        own if own.starts_with("video/") || own.ends_with("mpegurl") => Some(Sort::Video),
        _ if VIDEO_ENDINGS.contains(&ending.as_str()) => Some(Sort::Video),
        _ if AUDIO_ENDINGS.contains(&ending.as_str()) => Some(Sort::Audio),
        _ => None,
    }
}

/// Each address under `key`, with the type and size that follow it.
fn declared(tags: &Tags<'_>, key: &str) -> Vec<Media> {
    let mut found: Vec<Media> = Vec::new();
    for (part, value) in tags.under(key) {
        let part = part.to_ascii_lowercase();
        match (part.as_str(), found.last_mut()) {
            (":secure_url", Some(last)) => last.url = tags.url(value).unwrap_or(last.url.clone()),
            ("" | ":url" | ":secure_url", last) => {
                let url = tags.url(value).filter(|url| last.is_none_or(|last| last.url != *url));
                found.extend(url.map(|url| Media {
                    url,
                    media_type: None,
                    width: None,
                    height: None,
                }));
            }
            (":type" | ":content_type", Some(last)) => {
                let essence = value.split(';').next().unwrap_or_default().trim();
                last.media_type = essence.contains('/').then(|| essence.to_ascii_lowercase());
            }
            (":width", Some(last)) => last.width = pixels(value),
            (":height", Some(last)) => last.height = pixels(value),
            _ => {}
        }
    }
    found
}
