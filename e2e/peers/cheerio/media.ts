import type { CheerioAPI } from "cheerio/slim";
import { amount, inScript, type Json, jsonLd, list, named, offers, plain, thing } from "./schema.ts";
import { canonical, date, day, each, lines, link, match, number, type Selection, text, texts } from "./values.ts";

const SYSTEMS: Record<string, string> = { win: "Windows", mac: "macOS", linux: "Linux" };

const pageProps = ($: CheerioAPI): Json => JSON.parse($("#__NEXT_DATA__").text() || "{}").props?.pageProps;
const names = (value: Json) => list(value).map((own) => own.name);

export function bandcamp($: CheerioAPI) {
  const album = jsonLd($, "MusicAlbum");
  const duration = (written: string) =>
    written
      ?.replace(/^P(?:00H)?/, "PT")
      .replace(/(\D)0(\d)/g, "$1$2")
      .replace(/(?<=\D)0[MS]/, "");
  return {
    album: {
      ...thing("MusicAlbum", album),
      url: album["@id"],
      byArtist: named(album.byArtist),
      publisher: named(album.publisher),
      datePublished: date(album.datePublished),
      numTracks: album.numTracks,
      keywords: album.keywords,
      credits: album.creditText,
      track: list(album.track?.itemListElement).map(({ position, item }) => ({
        position,
        name: item.name,
        byArtist: named(item.byArtist),
        duration: duration(item.duration),
        url: item["@id"],
      })),
      offers: list(album.albumRelease)
        .filter((release) => release.musicReleaseFormat && release.offers)
        .map((release) => ({
          name: release.name,
          format: release.musicReleaseFormat.replace(/Format$/, ""),
          ...offers(release)[0],
          url: undefined,
        })),
    },
  };
}

export function goodreads($: CheerioAPI, url: string) {
  const book = jsonLd($, "Book");
  const edition = Object.values<Json>(pageProps($)?.apolloState ?? {}).find((own) => own.bookGenres)?.details;
  return {
    book: {
      ...thing("Book", book),
      name: text($("h1[data-testid=bookTitle]")),
      description: lines($("[data-testid=description] .Formatted")),
      url,
      author: list(book.author).map(named),
      isbn: book.isbn,
      numberOfPages: book.numberOfPages,
      bookFormat: book.bookFormat,
      inLanguage: book.inLanguage,
      publisher: named(edition?.publisher),
      datePublished: edition?.publicationTime && new Date(edition.publicationTime).toISOString(),
      firstPublished: day(match(text($("[data-testid=publicationInfo]")), /First published (.+)/)),
      series: text($("h3 a[href*='/series/']")),
      genre: texts($("[data-testid=genresList] a[href*='/genres/']")),
    },
  };
}

export function googleplay($: CheerioAPI, url: string) {
  const app = jsonLd($, "SoftwareApplication");
  // `:contains` would gather the text of every div.
  const leaves = $("div").filter((_, div) => div.children.length === 1 && div.children[0].type === "text");
  const label = (words: string) => leaves.filter((_, div) => (div.children[0] as { data: string }).data === words);
  return {
    app: {
      ...thing("SoftwareApplication", app),
      id: new URL(url).searchParams.get("id"),
      summary: plain(app.description),
      description: lines($("[data-g-id=description]")),
      author: list(app.author).map(named),
      applicationCategory: app.applicationCategory,
      operatingSystem: list(app.operatingSystem),
      contentRating: app.contentRating,
      offers: offers(app),
      genre: texts($("[itemprop=genre]")),
      screenshot: each($("img[data-screenshot-index]"), (image) => image.attr("src")),
      downloads: text(label("Downloads").prev()),
      dateModified: day(text(label("Updated on").next())),
    },
  };
}

export function imdb($: CheerioAPI, url: string) {
  const node = jsonLd($, "Movie", "TVSeries", "TVEpisode", "VideoGame");
  const title = pageProps($)?.aboveTheFoldData;
  const people = (value: Json) => list(value).map((own) => ({ name: plain(own.name), url: link(own.url, url) }));
  return {
    movie: {
      ...thing("Movie", node),
      url: link(node.url, url),
      director: people(node.director),
      actor: people(node.actor),
      datePublished: node.datePublished,
      contentRating: node.contentRating,
      id: match(url, /tt\d+/),
      titleType: title?.titleType.id,
      year: title?.releaseYear?.year,
      duration: node.duration ?? (title?.runtime && `PT${title.runtime.seconds}S`),
      genre: title?.genres.genres.map((genre: Json) => genre.text) ?? list(node.genre),
      metascore: title?.metacritic?.metascore.score,
      keywords: plain(node.keywords)?.split(","),
    },
  };
}

export function letterboxd($: CheerioAPI) {
  const movie = jsonLd($, "Movie");
  return {
    movie: {
      ...thing("Movie", movie),
      description: text($(".review .truncate")),
      director: list(movie.director).map(named),
      actor: list(movie.actors ?? movie.actor).map(named),
      genre: list(movie.genre),
      duration: `PT${number(text($("p.text-footer")))}M`,
      year: amount(list(movie.releasedEvent)[0]?.startDate),
      tagline: text($(".tagline")),
      countryOfOrigin: names(movie.countryOfOrigin),
      productionCompany: names(movie.productionCompany),
      imdbId: match($("a[data-track-action=IMDb]").attr("href"), /tt\d+/),
      tmdbId: $("body").attr("data-tmdb-id"),
    },
  };
}

export function steam($: CheerioAPI, url: string) {
  const properties = $("[itemprop]");
  const property = (name: string) => properties.filter(`[itemprop=${name}]`);
  const figure = (name: string) => amount(property(name).attr("content")?.replace(",", "."));
  const company = (anchor: Selection) => ({ name: text(anchor), url: link(anchor.attr("href"), url) });
  return {
    app: {
      "@type": "SoftwareApplication",
      offers: [{ price: figure("price"), priceCurrency: property("priceCurrency").attr("content") }],
      aggregateRating: {
        ratingValue: figure("ratingValue"),
        reviewCount: figure("reviewCount"),
        bestRating: figure("bestRating"),
      },
      name: text($(".apphub_AppName")),
      id: match(url, /app\/(\d+)/),
      description: text($(".game_description_snippet")),
      url: canonical($, url),
      image: each($("img.game_header_image_full"), (image) => image.attr("src")),
      author: each($("#developers_list a"), company),
      publisher: company($(".glance_ctn .dev_row + .dev_row a")),
      datePublished: day(text($(".release_date .date"))),
      operatingSystem: each($(".game_area_sys_req"), (system) => SYSTEMS[system.attr("data-os") ?? ""]),
      genre: texts($("#genresAndManufacturer a[href*='/genre/']")),
      positivePercent: number(match(property("aggregateRating").attr("data-tooltip-html"), /(\d+) ?%/)),
      metascore: number(text($("#game_area_metascore .score"))),
      tags: texts($(".popular_tags a.app_tag")),
      features: texts($(".game_area_details_specs_ctn .label")),
    },
  };
}

export function youtube($: CheerioAPI) {
  const player = inScript($, /ytInitialPlayerResponse\s*=\s*(\{.*?\});\s*(?:var |$)/s);
  const details = player.videoDetails;
  const format = player.microformat.playerMicroformatRenderer;
  return {
    video: {
      "@type": "VideoObject",
      name: details.title,
      id: details.videoId,
      description: details.shortDescription,
      url: `https://www.youtube.com/watch?v=${details.videoId}`,
      thumbnailUrl: [details.thumbnail.thumbnails.at(-1).url],
      uploadDate: format.uploadDate,
      duration: `PT${details.lengthSeconds}S`,
      embedUrl: format.embed?.iframeUrl,
      author: [{ name: details.author, url: `https://www.youtube.com/channel/${details.channelId}` }],
      channelId: details.channelId,
      genre: format.category,
      keywords: details.keywords ?? [],
      viewCount: amount(details.viewCount),
      likeCount: amount(format.likeCount),
    },
  };
}
