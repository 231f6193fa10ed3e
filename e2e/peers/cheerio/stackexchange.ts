import type { CheerioAPI } from "cheerio/slim";
import { date, each, lines, link, match, number, type Selection, text, texts, without } from "./values.ts";

const CLOSED = / \[(?:closed|duplicate|on hold|fechada|duplicada|pendente)\]$/;

export function stackexchange($: CheerioAPI, url: string) {
  const header = $("#question-header");
  const question = $("#question");
  const answers = $("#answers");
  const heading = text(header.find("h1")) ?? "";
  const notices = question.find(".js-post-notice");
  const stats = header.next("div");
  const views = each(stats.children("[title]"), (stat) => match(stat.attr("title"), /^\D+(\d[\d.,]*)/)).find(Boolean);
  return {
    question: {
      id: number(question.attr("data-questionid")),
      url: link($('link[rel="canonical"]').attr("href"), url) ?? url,
      title: heading.replace(CLOSED, ""),
      tags: texts(question.find(".post-taglist a.post-tag")),
      askedAt: date(stats.find('time[itemprop="dateCreated"]').attr("datetime")),
      activeAt: date(stats.find('a[href$="?lastactivity"]').attr("title")),
      views: number(views?.replace(/\D/g, "")),
      answerCount: number(
        answers.children("#answers-header").find("[data-answercount]").attr("data-answercount") ??
          text(answers.find('[itemprop="answerCount"]')),
      ),
      closed: CLOSED.test(heading),
      closedAt: date(notices.find('div:is(:contains("Closed "), :contains("Fechada ")) > .relativetime').attr("title")),
      duplicateOf: each(notices.find('a[dir][href*="/questions/"]'), (original) => link(original.attr("href"), url)),
      // Last, because it removes the notices.
      ...post(question, url),
    },
    answers: each(answers.find(".answer[data-answerid]"), (answer) => ({
      id: number(answer.attr("data-answerid")),
      accepted: answer.hasClass("accepted-answer"),
      answeredAt: date(
        answer.find('time[itemprop="dateCreated"]').attr("datetime") ??
          answer.find(".user-action-time > .relativetime").attr("title"),
      ),
      ...post(answer, url),
    })),
    next: link(answers.children(".pager-answers").find('a[rel="next"]').attr("href"), url),
  };
}

/** What a question and an answer have in common. */
function post(root: Selection, url: string) {
  const body = without(root.find(".js-post-body"), ".js-post-notice");
  const signatures = root.find(".post-signature");
  const user = signatures.not(':has(a[href$="/revisions"], .community-wiki)').find(".user-details").first();
  const name = text(user.find('[itemprop="name"]')) ?? text(user.children("a")) ?? text(user);
  return {
    body: lines(body) ?? "",
    bodyHtml: body.html(),
    score: number(root.find(".js-vote-count").attr("data-value") ?? root.attr("data-score")),
    communityWiki: signatures.find(".community-wiki").length > 0,
    editedAt: date(signatures.find('.user-action-time a:contains("edit") [title]').attr("title")),
    author: name && { name, url: link(user.find('a[href*="/users/"]').attr("href"), url) },
  };
}
