import type { CheerioAPI } from "cheerio/slim";
import { date, each, lines, link, match, number, type Selection, text, texts } from "./values.ts";

export function hackernews($: CheerioAPI, url: string) {
  if (new URL(url).pathname !== "/item") {
    return {
      stories: each($("tr.athing"), (row) => ({
        id: number(row.attr("id")),
        rank: number(text(row.find(".rank"))),
        ...story(row, row.next(), url),
      })),
      next: link($("a.morelink").attr("href"), url),
    };
  }
  const item = $(".fatitem");
  return {
    item: {
      id: number(item.find("tr.athing").attr("id")),
      text: lines(item.find(".toptext, .commtext"), ".reply"),
      ...story(item, item, url),
    },
    comments: each($("tr.comtr"), (row) => ({
      id: number(row.attr("id")),
      depth: number(row.find("td.ind").attr("indent")),
      ...byline(row),
      text: lines(row.find(".commtext"), ".reply"),
    })),
  };
}

function story(heading: Selection, details: Selection, url: string) {
  const title = heading.find(".titleline > a");
  const comments = texts(details.find('.subline > a[href^="item?"]')).find((label) => /comment|discuss/.test(label));
  return {
    title: text(title),
    url: link(title.attr("href"), url),
    points: number(text(details.find(".score"))),
    ...byline(details),
    commentCount: comments === "discuss" ? 0 : number(comments),
  };
}

function byline(row: Selection) {
  return { author: text(row.find(".hnuser")), time: date(match(row.find(".age").attr("title"), /^\S+/)) };
}
