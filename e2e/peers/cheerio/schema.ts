// schema.org's JSON-LD, in one shape however a site wrote it.

import { type CheerioAPI, load } from "cheerio/slim";
import { collapse, each } from "./values.ts";

// biome-ignore lint/suspicious/noExplicitAny: a scraper takes a site's JSON on trust
export type Json = any;

export const list = (value: Json): Json[] => (value == null ? [] : [value].flat());
/** Sites leave entities and tags in their JSON-LD. */
export const plain = (value: Json) => value && collapse(/[<&]/.test(value) ? load(value).text() : `${value}`);
export const amount = (value: Json) => (value == null || value === "" ? undefined : Number(value));
export const images = (value: Json) => list(value).map((image) => image.contentURL ?? image.url ?? image);
export const named = (value: Json) => value && { name: plain(value.name ?? value), url: value.url };
const term = (value: Json) => value?.split("/").at(-1);

export function jsonLd($: CheerioAPI, ...types: string[]): Json {
  const parse = (text: string) =>
    JSON.parse(text.replace(/\/\* <!\[CDATA\[ \*\/|\/\* \]\]> \*\//g, "").replace(/[\n\t]/g, " "));
  return each($('script[type="application/ld+json"]'), (script) => script.text())
    .filter((text) => types.some((type) => text.includes(type)))
    .flatMap((text) => list(parse(text)).flatMap((block) => block["@graph"] ?? block))
    .find((node) => list(node["@type"]).some((type) => types.includes(type)));
}

export function rating(node: Json) {
  const keys = ["ratingValue", "ratingCount", "reviewCount", "bestRating"];
  return node && Object.fromEntries(keys.map((key) => [key, amount(node[key])]));
}

export function offers(node: Json) {
  const all = node.offers ? list(node.offers) : list(node.hasVariant).flatMap((variant) => list(variant.offers));
  return all.map((offer) => {
    const priced = offer.price === undefined ? (list(offer.priceSpecification)[0] ?? offer) : offer;
    return {
      price: amount(priced.price),
      lowPrice: amount(offer.lowPrice),
      highPrice: amount(offer.highPrice),
      priceCurrency: priced.priceCurrency ?? offer.priceCurrency,
      availability: term(offer.availability),
      itemCondition: term(offer.itemCondition),
      priceValidUntil: offer.priceValidUntil,
      url: offer.url,
      sku: offer.sku,
    };
  });
}

/** What most types have. */
export function thing(type: string, node: Json) {
  return {
    "@type": type,
    name: plain(node.name),
    description: plain(node.description),
    url: node.url,
    image: images(node.image),
    aggregateRating: rating(node.aggregateRating),
  };
}

/** The JSON in the group of `marker`, in the first script that has it. */
export function inScript($: CheerioAPI, marker: RegExp): Json {
  for (const script of $("script:not([src])")) {
    const found = marker.exec((script.children[0] as { data?: string })?.data ?? "");
    if (found) return JSON.parse(found[1]);
  }
}
