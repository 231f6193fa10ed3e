// Turns elements and strings into values. What is missing is `undefined`, which JSON leaves out.

import type { CheerioAPI } from "cheerio/slim";

export type Selection = ReturnType<ReturnType<CheerioAPI["root"]>["find"]>;
type Node = Selection[number]["children"][number];

const BLOCK =
  /^(?:p|div|br|hr|li|[uod]l|d[dt]|h[1-6]|pre|blockquote|table|caption|tr|section|figure|figcaption|details|summary)$/;

export function collapse(value: string): string | undefined {
  return value.replace(/\s+/g, " ").trim() || undefined;
}

/** The first match, less some descendants. They are removed in place, since a clone costs more. */
export function without(selection: Selection, drop?: string): Selection {
  const first = selection.first();
  if (drop) first.find(drop).remove();
  return first;
}

export function text(selection: Selection, drop?: string): string | undefined {
  return collapse(without(selection, drop).text());
}

export function texts(selection: Selection): string[] {
  return each(selection, (item) => text(item) ?? "").filter(Boolean);
}

/** The text with a line per block. cheerio's own `text` runs the blocks together. */
export function lines(selection: Selection, drop?: string): string | undefined {
  const render = (node: Node, verbatim: boolean): string => {
    if (node.type === "text") return verbatim ? node.data.replaceAll(" ", "\0") : node.data.replace(/\s+/g, " ");
    if (node.type !== "tag") return "";
    const inner = node.children.map((child) => render(child, verbatim || node.name === "pre")).join("");
    if (BLOCK.test(node.name)) return `\n${inner}\n`;
    return node.name === "td" || node.name === "th" ? `${inner} ` : inner;
  };
  const node = without(selection, drop)[0];
  if (!node) return undefined;
  // NUL, which the parser never leaves in text, stands for the spaces of a <pre> while the others collapse.
  return render(node, false).split("\n").map(collapse).filter(Boolean).join("\n").replaceAll("\0", " ") || undefined;
}

export function each<T>(selection: Selection, read: (item: Selection) => T): T[] {
  return Array.from({ length: selection.length }, (_, index) => read(selection.eq(index)));
}

/** The first group, or else the whole match. */
export function match(value: string | undefined, pattern: RegExp): string | undefined {
  const found = value?.match(pattern);
  return found?.[1] ?? found?.[0];
}

export function number(value: string | undefined): number | undefined {
  const found = value?.match(/(-?\d[\d,]*(?:\.\d+)?)(k\b)?/);
  return found ? Number(found[1].replaceAll(",", "") + (found[2] ? "e3" : "")) : undefined;
}

export function link(href: string | undefined, base: string): string | undefined {
  return href ? URL.parse(href, base)?.href : undefined;
}

/** A time that names no zone is in UTC. */
export function date(value: string | undefined): string | undefined {
  if (!value) return undefined;
  return new Date(/(?:Z|UTC|GMT|[+-]\d\d:\d\d)$/.test(value) ? value : `${value}Z`).toISOString();
}

export function canonical($: CheerioAPI, url: string): string {
  return link($('link[rel="canonical"]').attr("href"), url) ?? url;
}

/** A day that is written in English words. */
export function day(value: string | undefined): string | undefined {
  const time = Date.parse(`${value} UTC`);
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}
