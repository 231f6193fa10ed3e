import type { CheerioAPI } from "cheerio/slim";
import { jsonLd } from "./schema.ts";
import { date, each, lines, link, match, number, type Selection, text, texts } from "./values.ts";

const NOT_SUMMARY =
  "sup.reference, .noprint, .mw-ref, .noexcerpt, #coordinates, .geo-inline-hidden, .mwe-math-mathml-a11y, style";
const NOT_VALUE = "sup.reference, .noprint, [style*='display:none'], [style*='display: none']";
const MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split(" ");
const BERLIN = new Intl.DateTimeFormat("en", { timeZone: "Europe/Berlin", timeZoneName: "longOffset" });

export function wikipedia($: CheerioAPI, url: string) {
  const html = $.root().children("html");
  const head = html.children("head");
  const content = $("#mw-content-text").children(".mw-parser-output");
  const config = head.find('script:contains("wgArticleId")').text();
  return {
    article: {
      title: text($("h1#firstHeading"), ".mw-editsection, style"),
      url: link(head.find('link[rel="canonical"]').attr("href"), url) ?? url,
      language: html.attr("lang"),
      summary: summary(content) ?? summary(content.children("section").first()),
      image: link(head.find('meta[property="og:image"]').attr("content"), url),
      infobox: infobox(content.find(".infobox, .infobox_v2, .infobox_v3, .sinottico").first()),
      sections: each(content.find("h2, h3, h4, h5, h6"), section).filter(Boolean),
      categories: texts($("#mw-normal-catlinks").find("li")),
      pageId: number(match(config, /"wgArticleId":\s*(\d+)/)),
      revisionId: number(
        match(config, /"wgRevisionId":\s*(\d+)/) ??
          match($("#t-permalink a, .printfooter a").attr("href"), /oldid=(\d+)/),
      ),
      lastModified: date(jsonLd($, "Article")?.dateModified ?? germanTime(text($("#footer-info-lastmod")))),
    },
  };
}

function summary(lead: Selection) {
  const paragraphs = lead.children("p");
  for (let index = 0; index < paragraphs.length; index++) {
    const found = text(paragraphs.eq(index), NOT_SUMMARY);
    if (found) return found;
  }
}

function infobox(box: Selection) {
  if (box.length === 0) return undefined;
  const rows = each(box.find("tr"), (row) => {
    const cells = row.children();
    if (cells.length !== 2 || cells[1].name !== "td") return undefined;
    if (cells[0].name === "td" && cells.first().find("div, figure, p, ul").length > 0) return undefined;
    return {
      label: lines(cells, "sup.reference")
        ?.replace(/\s+/g, " ")
        .replace(/^[•\s]+|\s*[:：]$/g, ""),
      value: lines(cells.last(), NOT_VALUE),
    };
  });
  return {
    title: lines(box.find("caption, .infobox-above, th[colspan]"), "sup.reference"),
    rows: rows.filter((row) => row?.label && row.value),
  };
}

function section(heading: Selection) {
  const headline = heading.children(".mw-headline");
  if (headline.length === 0 && !heading.parent().hasClass("mw-heading")) return undefined;
  return {
    title: text(heading, ".mw-editsection, sup.reference, .mwe-math-mathml-a11y, style"),
    level: number(heading[0].name),
    anchor: headline.attr("id") ?? heading.attr("id"),
  };
}

/** The German edition has no JSON-LD, and writes its footer in local time. */
function germanTime(footer: string | undefined) {
  const found = footer?.match(/(\d+)\. (\S+) (\d{4}) um (\d+):(\d+)/);
  if (!found) return undefined;
  const [, day, month, year, hour, minute] = found;
  const local = new Date(Date.UTC(+year, MONTHS.indexOf(month), +day, +hour, +minute));
  return local.toISOString().replace("Z", BERLIN.format(local).slice(-6));
}
