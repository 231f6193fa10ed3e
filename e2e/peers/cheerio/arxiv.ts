import type { CheerioAPI } from "cheerio/slim";
import { collapse, date, link, match, number, text, texts } from "./values.ts";

export function arxiv($: CheerioAPI, url: string) {
  const metas = $("meta");
  const citation = (name: string) => metas.filter(`[name="citation_${name}"]`).attr("content");
  const outer = $("#abs-outer");
  const abs = outer.find("#abs");
  const id = citation("arxiv_id")?.replace(/v\d+$/, "");
  const history = text(outer.find(".submission-history"));
  const subjects = text(abs.find("td.subjects"))?.split(/\s*;\s*/);
  return {
    paper: {
      id,
      url: `https://arxiv.org/abs/${id}`,
      title: text(abs.find("h1.title"), ".descriptor"),
      latestVersion: number(match(history, /.*\[v(\d+)\]/)),
      comments: text(abs.find("td.comments")),
      journalReference: text(abs.find("td.jref")),
      html: link(outer.find("#latexml-download-link").attr("href"), url),
      license: link(outer.find(".abs-license a").attr("href"), url),
      version: number(
        match(metas.filter('[property="og:url"]').attr("content"), /v(\d+)$/) ??
          match(text(abs.find(".arxividv a")), /v(\d+)$/),
      ),
      authors: texts(abs.find('.authors a:not([href^="javascript:"])')),
      abstract: collapse(citation("abstract") ?? "") ?? text(abs.find("blockquote.abstract"), ".descriptor"),
      subjects,
      categories: subjects?.map((subject) => match(subject, /\(([^()]+)\)$/)),
      submittedAt: date(match(history, /\[v1\] \w+, (\d+ \w+ \d{4} [\d:]+ (?:UTC|GMT))/)),
      revisedAt: date(match(history, /\[v1\].*\[v\d+\] \w+, (\d+ \w+ \d{4} [\d:]+ (?:UTC|GMT))/)),
      doi: match(citation("doi") ?? text(abs.find("td.doi a")), /10\.\d+\/\S+/),
      arxivDoi: match(text(abs.find(".arxivdoi a")), /10\.48550\/\S+/),
      pdf: link(outer.find(".full-text a.download-pdf").attr("href"), url),
    },
  };
}
