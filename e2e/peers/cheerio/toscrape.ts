import type { CheerioAPI } from "cheerio/slim";
import { each, link, match, number, type Selection, text, texts } from "./values.ts";

const RATINGS = ["One", "Two", "Three", "Four", "Five"];

export function toscrape($: CheerioAPI, url: string) {
  if (new URL(url).hostname.startsWith("quotes.")) return quotes($, url);
  return /\/catalogue\/[^/]+\/index\.html$/.test(url) ? book($, url) : books($, url);
}

function quotes($: CheerioAPI, url: string) {
  return {
    quotes: each($(".quote"), (quote) => ({
      text: text(quote.find(".text"))?.replace(/^“|”$/g, ""),
      author: text(quote.find(".author")),
      authorUrl: link(quote.find('a[href*="/author/"]').attr("href"), url),
      tags: texts(quote.find("a.tag")),
    })),
    next: link($(".pager .next a").attr("href"), url),
  };
}

function books($: CheerioAPI, url: string) {
  const pager = $(".pager");
  return {
    books: each($("article.product_pod"), (product) => {
      const title = product.find("h3 a");
      return {
        title: title.attr("title"),
        url: link(title.attr("href"), url),
        image: link(product.find("img").attr("src"), url),
        inStock: product.find(".instock").length > 0,
        ...offer(product),
      };
    }),
    next: link(pager.find(".next a").attr("href"), url),
    totalPages: number(match(text(pager.find(".current")), /of (\d+)/)) ?? 1,
    totalItems: number(text($("form.form-horizontal > strong"))),
  };
}

function book($: CheerioAPI, url: string) {
  const product = $("article.product_page");
  const main = product.find(".product_main");
  return {
    book: {
      title: text(main.find("h1")),
      upc: text(product.find("th:contains(UPC) + td")),
      category: text($(".breadcrumb > li:nth-child(3) > a")),
      description: text(product.find("#product_description + p"))?.replace(/ \.\.\.more$/, ""),
      image: link(product.find("#product_gallery img").attr("src"), url),
      stock: number(match(text(main.find(".availability")), /(\d+) available/)) ?? 0,
      reviewCount: number(text(product.find("th:contains('Number of reviews') + td"))),
      ...offer(main),
    },
  };
}

function offer(product: Selection) {
  const price = text(product.find(".price_color"));
  const stars = product.find(".star-rating").first();
  return {
    price: number(price),
    currency: price?.includes("£") ? "GBP" : undefined,
    rating: RATINGS.findIndex((name) => stars.hasClass(name)) + 1,
  };
}
