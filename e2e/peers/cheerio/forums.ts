// Where sitely writes Markdown, these give plain lines, which is less work.

import { type CheerioAPI, load } from "cheerio/slim";
import { inScript, type Json, jsonLd, list, named, plain, thing } from "./schema.ts";
import { canonical, date, each, lines, link, match, number, type Selection, text, texts } from "./values.ts";

export function discourse($: CheerioAPI, url: string) {
  const holder = $("#data-preloaded");
  const preloaded = Object.values<string>(JSON.parse(holder.attr("data-preloaded") ?? (holder.text() || "{}")));
  const topic: Json = JSON.parse(preloaded.find((json) => json.includes('"post_stream":')) ?? "{}");
  const fromState = (post: Json) => ({
    number: post.post_number,
    author: post.username,
    createdAt: post.created_at,
    text: lines(load(`<div>${post.cooked}</div>`).root().children()),
    likes: post.actions_summary?.find((action: Json) => action.id === 2)?.count ?? 0,
  });
  const fromMarkup = (post: Selection) => ({
    number: number(text(post.find("[itemprop=position]"))),
    author: text(post.find(".creator [itemprop=name]")),
    createdAt: date(post.find("time.post-time").attr("datetime")),
    text: lines(post.find(".post")),
    likes: number(post.find("meta[content$='LikeAction'] + meta").attr("content")) ?? 0,
  });
  return {
    topic: {
      id: number(match(url, /\/(\d+)(?:\/|$)/)),
      title: topic.title ?? text($("#topic-title h1")),
      url: canonical($, url),
      category: each($("meta[property='og:article:section']"), (meta) => meta.attr("content")).join(" > "),
      tags: topic.tags?.map((tag: Json) => tag.name ?? tag) ?? texts($("#topic-title .discourse-tags a")),
      createdAt:
        topic.created_at ?? $("meta[itemprop=datePublished], meta[property='article:published_time']").attr("content"),
      postCount: topic.posts_count,
      views: topic.views,
    },
    posts:
      topic.post_stream?.posts.map(fromState) ?? each($(".crawler-post"), fromMarkup).filter((post) => post.author),
  };
}

export function lobsters($: CheerioAPI, url: string) {
  const story = $("li.story");
  const byline = (item: Selection) => ({
    id: item.attr("data-shortid"),
    author: texts(item.find(".byline a[href^='/~'], .byline a[href^='/u/']"))[0],
    time: new Date(Number(item.find(".byline time").attr("data-at-unix")) * 1000),
    points: number(text(item.find(".voters"))),
  });
  return {
    story: {
      ...byline(story),
      title: text(story.find(".link > a")),
      url: link(story.find(".link > a").attr("href"), url),
      tags: texts(story.find(".tags a")),
      commentCount: number(text(story.find(".comments_label"))) ?? 0,
      text: lines($(".story_text")),
    },
    comments: each($("div.comment[data-shortid]:not([data-shortid=''])"), (comment) => ({
      ...byline(comment),
      text: lines(comment.find(".comment_text")),
      replyIds: each(comment.nextAll("ol.comments").children("li").children(".comment"), (reply) =>
        reply.attr("data-shortid"),
      ),
    })),
  };
}

export function substack($: CheerioAPI) {
  const node = jsonLd($, "NewsArticle", "Article", "BlogPosting");
  const post = JSON.parse(inScript($, /window\._preloads\s*=\s*JSON\.parse\((".*")\)/s) ?? "{}").post;
  return {
    article: {
      ...thing("Article", node),
      headline: plain(node.headline),
      author: list(node.author).map(named),
      publisher: named(node.publisher),
      datePublished: date(node.datePublished),
      dateModified: date(node.dateModified),
      articleBody: lines(
        $(".available-content .body"),
        ".subscription-widget-wrap, .button-wrapper, .image-link-expand",
      ),
      wordCount: post?.wordcount,
      keywords: post?.postTags?.map((tag: Json) => tag.name),
      subtitle: post?.subtitle,
      isAccessibleForFree: node.isAccessibleForFree,
      likeCount: post?.reaction_count,
      commentCount: post?.comment_count,
    },
  };
}
