import type { CheerioAPI } from "cheerio/slim";
import { date, each, link, match, number, text, texts } from "./values.ts";

export function github($: CheerioAPI, url: string) {
  const metas = $("meta");
  const meta = (name: string) => metas.filter(`[name="octolytics-dimension-repository_${name}"]`).attr("content");
  const count = (selector: string, attribute = "title") =>
    number(match($(selector).attr(attribute), /^([\d,]+)(?: |$)/));
  const [owner, name] = meta("nwo")?.split("/") ?? [];
  const scripts = $('script[data-target$=".embeddedData"]');
  const embedded = scripts.text();
  // The newest layout has its sidebar in JSON, and the others in markup.
  const about = JSON.parse(scripts.filter('[data-target="react-app.embeddedData"]').first().text() || "{}").payload
    ?.sidebarAbout;
  const sidebar = $(".BorderGrid-cell");
  const topics = texts(sidebar.find("a.topic-tag"));
  const license = texts(sidebar.find(".octicon-law").parent("a, summary"))
    .map((label) => match(label, /^(.+?) licenses?(?: found)?$/))
    .find(Boolean);
  const legend = sidebar.find("li.d-inline:has(.octicon-dot-fill)");
  const languages = legend.length
    ? each(legend, (item) => [text(item.find(".text-bold")), text(item.find(".text-bold + span"))])
    : each($('main [role="progressbar"][aria-label$="%"]'), (bar) => bar.attr("aria-label")?.split(": ") ?? []);
  return {
    repository: {
      id: number(meta("id")),
      owner,
      name,
      url: `https://github.com/${owner}/${name}`,
      topics: about?.topics?.map((topic: { name: string }) => topic.name) ?? topics,
      archived: about?.repo?.isArchived ?? $("#repository-container-header .Label").text().includes("archive"),
      description:
        text(sidebar.find("h2 + p.f4")) ??
        about?.description ??
        match(metas.filter('[property="og:title"]').attr("content"), /^GitHub - [^\s:]+: (.+)/),
      homepage: link(sidebar.find(".octicon-link + span > a").attr("href") ?? about?.website, url),
      license: (license ?? about?.repo?.license?.spdxId)?.replace(/^(?:View|NOASSERTION)$/, "Other"),
      stars:
        count("#repo-stars-counter-star") ??
        count('.pagehead-actions a[href$="/stargazers"]', "aria-label") ??
        about?.stargazerCount,
      forks:
        count("#repo-network-counter") ??
        count('.pagehead-actions a[href$="/network/members"]', "aria-label") ??
        about?.forksCount,
      watchers:
        about?.watcherCount ??
        number(text(sidebar.find('a[href$="/watchers"] strong'))) ??
        count('.pagehead-actions a[href$="/watchers"]', "aria-label"),
      openIssues: count("#issues-repo-tab-count"),
      openPullRequests: count("#pull-requests-repo-tab-count") ?? count('.js-repo-nav a[href$="/pulls"] .Counter'),
      forkOf: meta("parent_nwo"),
      defaultBranch:
        match(embedded, /"defaultBranch":"([^"]+)"/) ?? text($("#branch-select-menu > summary [data-menu-button]")),
      createdAt: date(match(embedded, /"repo":\{[^{}]*"createdAt":"([^"]+)"/)),
      languages: languages.length ? languages.map(([name, share]) => ({ name, percent: number(share) })) : undefined,
    },
  };
}
