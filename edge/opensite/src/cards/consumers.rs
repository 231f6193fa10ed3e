//! How each app reads a page and draws its card: one table, with its sources.

const KB: usize = 1000;
const MB: usize = 1000 * KB;

pub(crate) struct Consumer {
    pub(crate) id: &'static str,
    pub(crate) name: &'static str,
    /// Tags are tried group by group. Within a group, the first in the page wins.
    pub(crate) title: Keys,
    /// Empty where none is shown.
    pub(crate) description: Keys,
    pub(crate) image: Keys,
    /// Whether `<title>` and the plain description count only in a page with no card text at all.
    pub(crate) plain_only_alone: bool,
    pub(crate) page: PageLimit,
    pub(crate) title_limit: Option<Limit>,
    pub(crate) description_limit: Option<Limit>,
    pub(crate) picture: PictureRules,
    pub(crate) large: Large,
    /// How long it keeps a card, and how to make it read again.
    pub(crate) refresh: &'static str,
    /// The rules above that its maker has not published.
    pub(crate) unconfirmed: &'static [&'static str],
    pub(crate) sources: &'static [&'static str],
}

pub(crate) type Keys = &'static [&'static [&'static str]];

#[derive(Clone, Copy)]
pub(crate) enum PageLimit {
    Unknown,
    /// It reads this many bytes.
    Start(usize),
    /// It reads the head, within this many bytes.
    Head(usize),
    /// It is said to read this many bytes. That earns a warning, but does not change the card.
    Rumoured(usize),
    /// A longer page gets no card.
    Whole(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Chars(usize),
    Bytes(usize),
}

pub(crate) struct PictureRules {
    pub(crate) min_size: (u32, u32),
    pub(crate) max_bytes: Option<usize>,
    pub(crate) formats: &'static [&'static str],
    pub(crate) relative: Relative,
}

/// Which relative addresses it resolves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relative {
    FromRoot,
    None,
}

/// When the picture spans the card.
#[derive(Clone, Copy)]
pub(crate) enum Large {
    Never,
    From(u32, u32),
    /// With `twitter:card` set to `summary_large_image`.
    OnRequest(u32, u32),
}

const OG_IMAGE: &[&str] = &["og:image", "og:image:url", "og:image:secure_url"];
const ANY_IMAGE: &[&str] =
    &["og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"];
const PICTURE: PictureRules = PictureRules {
    min_size: (1, 1),
    max_bytes: None,
    formats: &["png", "jpeg", "gif", "webp"],
    relative: Relative::None,
};
const OPEN_GRAPH: Consumer = Consumer {
    id: "",
    name: "",
    title: &[&["og:title"], &["<title>"]],
    description: &[&["og:description"], &["description"]],
    image: &[OG_IMAGE],
    plain_only_alone: false,
    page: PageLimit::Unknown,
    title_limit: None,
    description_limit: None,
    picture: PICTURE,
    large: Large::Never,
    refresh: "",
    unconfirmed: &[],
    sources: &[],
};

pub(crate) static CONSUMERS: [Consumer; 8] = [
    Consumer {
        id: "x",
        name: "X",
        title: &[&["twitter:title"], &["og:title"]],
        description: &[&["twitter:description"], &["og:description"]],
        image: &[&["twitter:image", "twitter:image:src"], OG_IMAGE],
        page: PageLimit::Whole(2 * MB),
        title_limit: Some(Limit::Chars(70)),
        description_limit: Some(Limit::Chars(200)),
        picture: PictureRules { min_size: (144, 144), max_bytes: Some(5 * MB), ..PICTURE },
        large: Large::OnRequest(300, 157),
        refresh: "Keeps a card for about 7 days. Share a URL with a new query.",
        unconfirmed: &[
            "The rules are from an archived copy of X's documentation.",
            "A large card is said to show no description.",
        ],
        sources: &[
            "https://web.archive.org/web/20260201012312/https://developer.x.com/en/docs/x-for-websites/cards/overview/markup",
        ],
        ..OPEN_GRAPH
    },
    Consumer {
        id: "slack",
        name: "Slack",
        title: &[&["og:title", "twitter:title"], &["<title>"]],
        description: &[&["og:description", "twitter:description"], &["description"]],
        image: &[ANY_IMAGE],
        page: PageLimit::Rumoured(32 * KB),
        description_limit: Some(Limit::Chars(300)),
        large: Large::OnRequest(1, 1),
        refresh: "Keeps a card for about 30 minutes. Wait, or share a URL with a new query.",
        unconfirmed: &[
            "The order of tags, the 32 KB that it reads, the layout and the cut at 300 characters.",
            "It is said to prefer a page's oEmbed, which is not shown here.",
        ],
        sources: &["https://api.slack.com/robots"],
        ..OPEN_GRAPH
    },
    Consumer {
        id: "imessage",
        name: "iMessage",
        description: &[],
        page: PageLimit::Start(MB),
        title_limit: Some(Limit::Chars(44)),
        picture: PictureRules {
            min_size: (150, 1),
            max_bytes: Some(10 * MB),
            formats: &["png", "jpeg", "gif", "webp", "avif", "heic"],
            ..PICTURE
        },
        large: Large::From(150, 1),
        refresh: "The sender's device makes the card, and the message keeps it. Send the link again.",
        unconfirmed: &[
            "That it shows no description, the cut at 44 characters, and the picture formats.",
        ],
        sources: &["https://developer.apple.com/library/archive/technotes/tn2444/_index.html"],
        ..OPEN_GRAPH
    },
    Consumer {
        id: "discord",
        name: "Discord",
        title: &[&["og:title", "twitter:title"], &["<title>"]],
        description: &[&["og:description", "twitter:description"], &["description"]],
        image: &[ANY_IMAGE],
        plain_only_alone: true,
        page: PageLimit::Start(50 * MB),
        title_limit: Some(Limit::Bytes(70)),
        description_limit: Some(Limit::Bytes(350)),
        picture: PictureRules {
            formats: &["png", "jpeg", "gif", "webp", "avif"],
            relative: Relative::FromRoot,
            ..PICTURE
        },
        large: Large::OnRequest(1, 1),
        refresh: "Keeps a card for about 30 minutes. Wait, or share a URL with a new query.",
        unconfirmed: &["That the three dots count towards a cut text's length."],
        sources: &["https://docs.discord.com/developers/link-previews/overview"],
    },
    Consumer {
        id: "linkedin",
        name: "LinkedIn",
        description: &[],
        title_limit: Some(Limit::Chars(120)),
        picture: PictureRules { max_bytes: Some(5 * MB), ..PICTURE },
        refresh: "Keeps a card for about 7 days. Use linkedin.com/post-inspector; only new posts change.",
        unconfirmed: &[
            "That it ignores twitter tags and shows no description. Reports of where the title is cut range from 70 to 200.",
        ],
        sources: &["https://www.linkedin.com/help/linkedin/answer/a521928"],
        ..OPEN_GRAPH
    },
    Consumer {
        id: "whatsapp",
        name: "WhatsApp",
        page: PageLimit::Head(300 * KB),
        description_limit: Some(Limit::Chars(80)),
        picture: PictureRules { max_bytes: Some(600 * KB), ..PICTURE },
        large: Large::From(300, 1),
        refresh: "The sender's device is said to make the card. Share a URL with a new query.",
        unconfirmed: &[
            "That it falls back to <title> and the plain description. Of several pictures, it is said to take the last.",
        ],
        sources: &["https://developers.secure.facebook.com/docs/whatsapp/link-previews"],
        ..OPEN_GRAPH
    },
    Consumer {
        id: "facebook",
        name: "Facebook",
        page: PageLimit::Start(MB),
        picture: PictureRules { min_size: (200, 200), max_bytes: Some(8 * MB), ..PICTURE },
        large: Large::From(600, 315),
        refresh: "Keeps a card for up to 30 days. Use the Sharing Debugger.",
        unconfirmed: &["That it falls back to <title> and the plain description."],
        sources: &["https://developers.facebook.com/docs/sharing/webmasters/images/"],
        ..OPEN_GRAPH
    },
    Consumer {
        id: "google",
        name: "Google",
        title: &[&["<title>"], &["og:title"]],
        description: &[&["description"], &["og:description"]],
        image: &[],
        title_limit: Some(Limit::Chars(60)),
        description_limit: Some(Limit::Chars(160)),
        refresh: "Changes when the page is next crawled.",
        unconfirmed: &[
            "All of it: Google cuts by width, and often writes its own title and snippet.",
        ],
        ..OPEN_GRAPH
    },
];
