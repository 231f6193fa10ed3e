import { type CheerioAPI, load } from "cheerio";
import { collapse, date, jsonLd } from "./values.ts";

/** The site leaves entities and tags in its JSON-LD. */
const plain = (value: string) => collapse(/[<&]/.test(value) ? load(value, null, false).text() : value);
const list = <T>(value: T | T[] | undefined) => (value === undefined ? undefined : ([value].flat() as T[]));

export function bbcgoodfood($: CheerioAPI) {
  const recipe = jsonLd($, "Recipe");
  const rating = recipe.aggregateRating;
  return {
    recipe: {
      "@type": recipe["@type"],
      name: plain(recipe.name),
      description: plain(recipe.description ?? ""),
      url: recipe.url,
      image: list(recipe.image)?.map((image) => image.url ?? image),
      author: list(recipe.author)?.map(({ name, url }) => ({ name, url })),
      datePublished: date(recipe.datePublished),
      dateModified: date(recipe.dateModified),
      prepTime: recipe.prepTime,
      cookTime: recipe.cookTime,
      totalTime: recipe.totalTime,
      recipeYield: recipe.recipeYield?.toString(),
      recipeCategory: list(recipe.recipeCategory),
      recipeCuisine: list(recipe.recipeCuisine),
      suitableForDiet: list(recipe.suitableForDiet),
      keywords: recipe.keywords?.split(",").map(plain),
      recipeIngredient: recipe.recipeIngredient.map(plain),
      recipeInstructions: list(recipe.recipeInstructions)?.map((step) => plain(step.text ?? step)),
      nutrition: recipe.nutrition && { ...recipe.nutrition, "@type": undefined },
      aggregateRating: rating && { ...rating, "@type": undefined },
    },
  };
}
