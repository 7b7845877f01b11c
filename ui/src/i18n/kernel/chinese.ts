import { type Catalog, translator } from "./templates";

export const pages = import.meta.glob<Catalog>("./zh/*.json", { eager: true, import: "default" });

const translate = translator(Object.assign({}, ...Object.values(pages)));

export const toChinese = (text: string) => translate(text) ?? text;
