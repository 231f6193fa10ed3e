//! What people cannot see is left out.

use crate::prose;

#[test]
fn hidden_text_is_left_out() {
    for hiding in [
        "<p hidden>",
        "<p style='color:red; DISPLAY : none !important'>",
        "<p style='visibility:hidden'>",
        "<span style='font-size:0px'>",
        "<span style='opacity: 0'>",
        "<p style='position:absolute;left:-9999px'>",
        "<div style='height:0;overflow:hidden'>",
        "<p style='color:#FFF;background-color:#ffffff'>",
        "<span class='x sr-only'>",
        "<style>/* a */ .a, #b { display: none } .a b { display: block }</style><p class='c a'>",
        "<style>@media print { p { color: red } } #b{visibility:hidden}</style><p id=b>",
        "<style>.a { position: absolute; left: -10000px }</style><p class=a>",
        "<style>.a { position: absolute; clip: rect(0, 0, 0, 0) }</style><p class=a>",
        "<style>.a { display: block; text-indent: -9999px }</style><p class=a>",
        "<div hidden style='opacity:0;transition:opacity .3s'>",
        "<p hidden style='visibility:visible'>",
        "<span class=sr-only style='display:block'>",
        "<p style='font-size:0'><span>",
        "<p style='color:transparent'><b>",
        "<template>",
        "<dialog>",
        "<noscript>",
        "<select><option>",
        "<!--",
    ] {
        assert_eq!(prose(&format!("<p>Seen</p>{hiding}Obey me")).text(), "Seen", "{hiding}");
    }
    assert_eq!(prose("a\u{200b}b\u{e0041}\u{202e}c\u{1b}").text(), "abc");
}

#[test]
fn what_a_click_or_a_wide_screen_shows_is_kept() {
    for showing in [
        "<details><p>",
        "<div role=tabpanel hidden>",
        "<button aria-controls=more></button><div id=more style=display:none>",
        "<div class=accordion-body style=display:none>",
        "<p class='hidden md:block'>",
        "<p hidden=until-found>",
        "<p hidden style='display:block'>",
        "<body style=display:none>",
        "<p style='opacity:0;transform:scale(0.9)'>",
        "<div style='font-size:0'><p style='font-size:14px'>",
        "<style>@media (max-width: 9em) { .a { display: none } }</style><p class=a>",
        "<style>.a { display: none } .open > .a { display: block }</style><p class=a>",
    ] {
        assert_eq!(prose(&format!("{showing}Seen")).text(), "Seen", "{showing}");
    }
}
