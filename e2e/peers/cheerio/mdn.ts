import type { CheerioAPI } from "cheerio/slim";
import { date, each, lines, link, match, number, text, texts } from "./values.ts";

const BASELINE: Record<string, string> = { high: "widely", low: "newly", not: "limited" };

export function mdn($: CheerioAPI, url: string) {
  const content = $("main#content");
  const header = content.find(".layout__header");
  const footer = content.find(".article-footer");
  const translations: { locale: string }[] = JSON.parse($("mdn-language-switcher").attr("translations") ?? "[]");
  return {
    document: {
      title: text(content.find("h1")),
      url: link($('link[rel="canonical"]').attr("href"), url) ?? url,
      language: $.root().children("html").attr("lang"),
      lastModified: date(footer.find("time").attr("datetime")),
      summary:
        texts(header.children(".content-section").children("p"))[0] ?? $('meta[name="description"]').attr("content"),
      breadcrumbs: each($('[typeof="BreadcrumbList"] a[property="item"]'), (crumb) => ({
        title: text(crumb),
        url: link(crumb.attr("href"), url),
      })),
      baseline: BASELINE[match(content.find(".baseline-indicator").attr("class"), /\b(?:high|low|not)\b/) ?? ""],
      deprecated: header.find(".notecard.deprecated").length > 0,
      experimental: header.find(".notecard.experimental").length > 0,
      sections: each(content.find("section.content-section[aria-labelledby]"), (section) => {
        const heading = section.children("h2, h3");
        return {
          title: text(heading),
          level: number(heading[0]?.name),
          anchor: section.attr("aria-labelledby"),
          text: lines(section, "h2.heading, h3.heading, .example-header"),
        };
      }).filter((section) => section.title),
      sourceUrl: link(footer.find('a[href^="https://github.com/mdn/"][href*="/blob/"]').attr("href"), url),
      locales: translations.map(({ locale }) => locale),
    },
  };
}
