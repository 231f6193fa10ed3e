import type { CheerioAPI } from "cheerio/slim";
import { images, inScript, type Json, jsonLd, named, offers, plain, thing } from "./schema.ts";
import { canonical, each, lines, match, number, text, texts } from "./values.ts";

const CURRENCIES: Record<string, string> = { "£": "GBP", "€": "EUR", $: "USD" };

function money(shown: string | undefined) {
  const amount = number(shown?.replace(/,(\d\d)\b(?!\d)/, ".$1"));
  return amount === undefined ? undefined : { amount, currency: CURRENCIES[match(shown, /[£€$]/) ?? ""] };
}

function product(node: Json = {}) {
  const { sku, mpn, color, material, category } = node;
  const gtin = node.gtin ?? node.gtin13 ?? node.gtin12;
  return {
    ...thing("Product", node),
    sku: plain(sku),
    gtin,
    mpn,
    color,
    material,
    category: plain(category),
    brand: named(node.brand),
    offers: offers(node),
  };
}

export function amazon($: CheerioAPI, url: string) {
  const picture = $("#landingImage, #imgBlkFront");
  const price = money(
    text($("#corePrice_feature_div .a-price:not([data-a-strike]) .a-offscreen")) ??
      text($("#tmmSwatches .selected .slot-price")),
  );
  return {
    product: {
      "@type": "Product",
      name: text($("span#productTitle")),
      description: lines($("#productDescription")) ?? lines($("#bookDescription_feature_div .a-expander-content")),
      url: canonical($, url),
      image: [picture.attr("data-old-hires") || picture.attr("src")],
      brand: named(text($("tr.po-brand td + td")) ?? match(text($("a#bylineInfo")), /^Visit the (.+) Store$/)),
      sku: match(url, /\/dp\/(\w+)/),
      category: texts($("#wayfinding-breadcrumbs_feature_div a")).join(" > "),
      color: text($("tr.po-color td + td")),
      authors: texts($("#bylineInfo .author > a")),
      features: texts($("#feature-bullets li:not(.aok-hidden)")),
      offers: price && [
        {
          price: price.amount,
          priceCurrency: price.currency,
          availability: text($("#availability .a-color-success")) && "InStock",
        },
      ],
      aggregateRating: {
        ratingValue: number($("#acrPopover").attr("title")?.replace(",", ".")),
        ratingCount: number(text($("#acrCustomerReviewText"))?.replace(/\D/g, "")),
        bestRating: 5,
      },
    },
  };
}

export function ebay($: CheerioAPI, url: string) {
  const node = jsonLd($, "Product");
  const crumbs: Json[] = jsonLd($, "BreadcrumbList")?.itemListElement ?? [];
  return {
    product: {
      ...product({ ...node, description: undefined }),
      name: text($("h1.x-item-title__mainTitle")) ?? plain(node.name),
      url: canonical($, url),
      sku: match(url, /(\d{9,})/),
      category: crumbs
        .slice(1)
        .map((crumb) => plain(crumb.name))
        .join(" > "),
      seller: text($(".x-sellercard-atf__info__about-seller a")),
      specifics: each($("dl.ux-labels-values"), (row) => ({
        name: text(row.find("dt")),
        value: text(row.find("dd .ux-textspans")),
      })),
    },
  };
}

export function etsy($: CheerioAPI) {
  const own = product(jsonLd($, "Product"));
  return { product: { ...own, gtin: undefined, category: own.category?.replaceAll(" < ", " > ") } };
}

export function shopify($: CheerioAPI, url: string) {
  const own = product(jsonLd($, "Product", "ProductGroup"));
  const variants: Json[] = inScript($, /"productVariants":(\[\{"price".*?\}\])(?=,"|\})/s) ?? [];
  const meta = (name: string) => $(`meta[property="og:${name}"]`).attr("content");
  const about = variants[0]?.product;
  return {
    product: {
      ...own,
      name: own.name ?? about?.title ?? meta("title"),
      description: own.description || meta("description"),
      url: canonical($, url),
      image: own.image.length ? own.image : images(meta("image:secure_url")),
      brand: own.brand ?? named(about?.vendor),
      category: own.category || about?.type,
      offers: own.offers.length
        ? own.offers
        : variants.map(({ price, sku }) => ({ price: price.amount, priceCurrency: price.currencyCode, sku })),
      variants: variants.map(({ id, title, sku, price }) => ({
        id,
        name: title,
        sku,
        price: { amount: price.amount, currency: price.currencyCode },
      })),
    },
  };
}

export function woocommerce($: CheerioAPI, url: string) {
  const own = product(jsonLd($, "Product", "ProductGroup"));
  const price = $(".summary .price");
  return {
    product: {
      ...own,
      name: own.name ?? text($(".product_title")),
      url: canonical($, url),
      displayedPrice: money(text(price.find("ins .amount")) ?? text(price.find(".amount"))),
      categories: texts($(".product_meta .posted_in a")),
      attributes: each($("table.woocommerce-product-attributes tr"), (row) => ({
        name: text(row.find("th")),
        value: text(row.find("td")),
      })),
    },
  };
}
