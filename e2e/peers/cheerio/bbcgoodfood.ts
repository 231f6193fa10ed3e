import type { CheerioAPI } from "cheerio/slim";
import { jsonLd, list, plain } from "./schema.ts";
import { date } from "./values.ts";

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
