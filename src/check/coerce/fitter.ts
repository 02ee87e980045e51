import { categoryOf, type Problem, problem } from "../../base/problem.js";
import { opensContainer, spellsNull } from "../../json/tokens.js";
import { isContainer, isObject, type JsonObject, owns } from "../../json/value.js";
import { branchesFor, chooseAttempt, chooseBranch } from "../../schema/branches.js";
import type { Structure } from "../../schema/compile.js";
import { isEmptyKey } from "../../schema/keys.js";
import type { Shape, Variant } from "../../schema/shape.js";
import { validatorOf } from "../../schema/validator.js";
import type { Policy } from "../policy.js";
import { chosenFit, Fit, fittedValue } from "./fit.js";
import { type Arrangement, arrangeKeys, wrapperKey } from "./keys.js";
import { fitsPlainly } from "./plain.js";
import { type Holder, Source } from "./source.js";
import {
  enumCases,
  ITEM_KEY,
  isItemWrapper,
  isNumberAsText,
  isSingleValue,
  listedStrings,
  stringifiedScalar,
} from "./values.js";

type Fits = Map<Holder, Fit | undefined>;

/** A value's place in the tree as it was read, which is where its spelling and its content can be looked up. */
interface Origin {
  source: Source;
  holder: Holder;
  key: string | number;
  /** What the holder is being fitted to, if it is an object. */
  variant?: Variant;
}

/** Walks a value beside its shape. Each method gives nothing for a value that fits as it is. */
export class Fitter {
  metUnion = false;
  /** The schema errors of every branch that was tried. A library reports about as many issues. */
  errorsInAllBranches = 0;
  /** Each branch of a recursive union visits the same members, so without this the time is exponential. */
  private unions: Map<Shape, { asItem: Fits; asProperty: Fits }> | undefined;
  private readonly rules: Policy;
  private readonly structure: Structure;

  constructor(rules: Policy, structure: Structure) {
    this.rules = rules;
    this.structure = structure;
  }

  /** @param outerKey The wrapper that has been taken off already, which may come once more. */
  fitRoot(object: JsonObject, source: Source, outerKey?: string): Fit | undefined {
    const { shape } = this.structure;
    this.metUnion ||= !shape.sole;
    const direct = this.fitVariants(shape, object, source, true);
    if (!direct || direct.isClean || !this.rules.allowed.has("wrapper")) return direct;
    const key = wrapperKey(object, branchesFor(shape, object));
    if (key === undefined || key !== (outerKey ?? key)) return direct;
    const held = object[key];
    const layer = typeof held === "string" ? this.openLayer(held, { source, holder: object, key }) : source;
    if (!(layer instanceof Source)) return layer ? unreadable(object, layer) : direct;
    const inner = layer === source ? held : layer.reading.value;
    if (!isObject(inner)) return direct;
    const fit = outerKey ? this.fitVariants(shape, inner, layer, true) : this.fitRoot(inner, layer, key);
    // With no schema to have the last word, the key may be a parameter that the schema forgot.
    if (fit?.schemaErrors && !this.rules.enforcesSchema) return direct;
    const unwrapped = new Fit(fittedValue(fit, inner)).repair("wrapper");
    return (layer === source ? unwrapped : unwrapped.layer(layer.reading)).include(fit);
  }

  private fit(shape: Shape, value: unknown, origin: Origin, mayWrap: boolean): Fit | undefined {
    if (shape.isOpen) return undefined;
    this.metUnion ||= !shape.sole && shape.wantsContainer;
    if (Array.isArray(value) && mayWrap && !shape.wantsContainer)
      return this.fitOnlyItem(shape, value, origin);
    if (isContainer(value)) return this.fitContainer(shape, value, origin, mayWrap);
    if (this.accepts(shape, value)) {
      // Another parser has been over parsed input, and may have rounded this one already.
      const mayBeRounded =
        !origin.source.reading.isText && Number.isInteger(value) && !Number.isSafeInteger(value);
      return mayBeRounded && !shape.wants("number")
        ? unreadable(value, problem("imprecise-number"))
        : undefined;
    }
    if (typeof value === "string" && shape.wantsContainer) {
      const layer = this.openLayer(value, origin);
      if (layer instanceof Source) return this.fitLayer(shape, value, layer, origin, mayWrap);
      if (layer) return unreadable(value, layer);
    }
    const proposals = this.scalarProposals(shape, value, origin);
    if (mayWrap) this.withWrapped(proposals, shape, value, origin);
    return proposed(proposals, value) ?? this.mismatch(new Fit(value));
  }

  /**
   * Where only a scalar fits, a list of one stands for it if the model put everything in lists. Without that sign,
   * `["left-pad"]` may be the text of a JSON file, which a server decoded.
   */
  private fitOnlyItem(shape: Shape, list: unknown[], origin: Origin): Fit {
    const [item] = list;
    const isOneScalar = list.length === 1 && item !== null && item !== "" && !isContainer(item);
    const isAllowed = this.rules.allowed.has("one-item-list") && !shape.isPreprocessed;
    if (!isOneScalar || !isAllowed || !standsBesideList(origin)) return this.mismatch(new Fit(list));
    const fit = this.fit(shape, item, { source: origin.source, holder: list, key: 0 }, false);
    const value = fittedValue(fit, item);
    return fit?.schemaErrors || typeof value !== typeof item
      ? new Fit(list).mismatch()
      : new Fit(value).repair("one-item-list").include(fit);
  }

  /**
   * In a union, a bound or pattern may be what sends a value to another branch. Only an exact schema is trusted
   * with that: a library's pattern may be stricter than the library, and a value it accepts must stay untouched.
   */
  private accepts(shape: Shape, scalar: unknown): boolean {
    if (!shape.admits(scalar)) return false;
    if (!this.structure.isExact || shape.variants.length === 1 || typeof scalar !== "string") return true;
    return shape.nodes.every((node) => validatorOf(node)(scalar));
  }

  private scalarProposals(shape: Shape, value: unknown, { source, holder, key }: Origin): Fit[] {
    const { allowed } = this.rules;
    const proposals: Fit[] = [];
    if (typeof value === "string") {
      const scalar = allowed.has("stringified-scalar") ? stringifiedScalar(value, shape) : undefined;
      if (scalar === "imprecise") return [unreadable(value, problem("imprecise-number"))];
      if (scalar !== undefined) proposals.push(new Fit(scalar).repair("stringified-scalar"));
      for (const member of allowed.has("enum-case") ? enumCases(value, shape) : []) {
        if (member !== value) proposals.push(new Fit(member).repair("enum-case"));
      }
    } else if (typeof value === "number" && allowed.has("number-to-string") && shape.wants("string")) {
      const text = source.spelling(value, holder, key);
      if (text !== undefined && isNumberAsText(text, shape))
        proposals.push(new Fit(text).keepAsText(source.numeral(holder, key)));
    }
    return proposals;
  }

  /** Adds to `proposals` each way in which the value stands for an array. */
  private withWrapped(proposals: Fit[], shape: Shape, value: unknown, origin: Origin): Fit[] {
    // The schema's own code may split "a b", which it could not do with ["a b"].
    if (!shape.wantsContainer || shape.isPreprocessed) return proposals;
    const { allowed } = this.rules;
    for (const variant of shape.variants) {
      if (!variant.types.includes("array")) continue;
      const itemShape = variant.item(0);
      if (isObject(value) && allowed.has("wrapper") && isItemWrapper(value, itemShape)) {
        const held = value[ITEM_KEY];
        const fit = this.fit(shape, held, { source: origin.source, holder: value, key: ITEM_KEY }, true);
        if (!fit?.schemaErrors)
          proposals.push(new Fit(fittedValue(fit, held)).repair("wrapper").include(fit));
      } else if (allowed.has("single-value") && isSingleValue(value, itemShape)) {
        const item = this.fit(itemShape, value, origin, false);
        if (!item?.schemaErrors)
          proposals.push(new Fit([fittedValue(item, value)]).repair("single-value").include(item, 0));
      }
    }
    return proposals;
  }

  /** Reads text as stringified JSON. Gives nothing for text that is no JSON at all, which may be a single value. */
  private openLayer(text: string, { source, holder, key }: Origin): Source | Problem | undefined {
    if (!this.rules.allowed.has("stringified-json") || !opensContainer(text)) return undefined;
    const layer = source.open(text, holder, key);
    return layer instanceof Source || (layer && categoryOf(layer) !== "syntax") ? layer : undefined;
  }

  private fitLayer(shape: Shape, text: string, layer: Source, origin: Origin, mayWrap: boolean): Fit {
    const content = layer.reading.value as Holder;
    if (!layer.reading.numerals && fitsPlainly(shape, content)) return new Fit(content).layer(layer.reading);
    const fit = this.fitContainer(shape, content, { ...origin, source: layer }, mayWrap);
    if (fit?.schemaErrors && !shape.admits(content)) return new Fit(text).mismatch();
    return new Fit(fittedValue(fit, content)).layer(layer.reading).include(fit);
  }

  private fitContainer(shape: Shape, value: Holder, origin: Origin, mayWrap: boolean): Fit | undefined {
    const known = shape.variants.length > 1 ? this.fitsOf(shape, mayWrap) : undefined;
    if (known?.has(value)) return known.get(value);
    let fit = this.fitVariants(shape, value, origin.source, false);
    if (fit?.schemaErrors && mayWrap && !Array.isArray(value))
      fit = proposed(this.withWrapped([], shape, value, origin), value) ?? fit;
    known?.set(value, fit);
    return fit;
  }

  private fitsOf(union: Shape, mayWrap: boolean): Fits {
    this.unions ??= new Map();
    const fits = this.unions.get(union) ?? { asItem: new Map(), asProperty: new Map() };
    this.unions.set(union, fits);
    return mayWrap ? fits.asProperty : fits.asItem;
  }

  private fitVariants(shape: Shape, value: Holder, source: Source, isTop: boolean): Fit | undefined {
    const candidates = branchesFor(shape, value);
    if (candidates.length === 0) return this.mismatch(new Fit(value));
    const fitBranch = (variant: Variant): Fit | undefined =>
      Array.isArray(value)
        ? this.fitItems(variant, value, source)
        : this.fitKeys(variant, value, source, isTop);
    return chosenFit(chooseBranch(candidates, value, this.structure, fitBranch), value);
  }

  private fitItems(variant: Variant, items: unknown[], source: Source): Fit | undefined {
    let fit: Fit | undefined;
    for (let key = 0; key < items.length; key++) {
      const inner = this.fit(variant.item(key), items[key], { source, holder: items, key }, false);
      if (!inner) continue;
      fit ??= new Fit([...items]);
      (fit.include(inner, key).value as unknown[])[key] = inner.value;
    }
    return fit;
  }

  private fitKeys(variant: Variant, object: JsonObject, source: Source, isTop: boolean): Fit | undefined {
    const keys = Object.keys(object);
    const isExpected = variant.expects(keys) && !(isTop && variant.hasNoParameters && isEmptyKey(object, ""));
    const arranged = isExpected ? undefined : this.arrange(variant, object, keys, source, isTop);
    let fit = arranged?.fit;
    const placed = fittedValue(fit, object) as JsonObject;
    for (const key of arranged ? [...arranged.origins.keys()] : keys) {
      const sentKey = arranged?.origins.get(key) ?? key;
      const value = object[sentKey];
      const origin = { source, holder: object, key: sentKey, variant };
      const inner = this.fit(variant.property(key), value, origin, true);
      const isDropped = this.standsForAbsent(variant, placed, key, inner);
      if (!inner && !isDropped) continue;
      if (!fit || fit.value === object) fit = new Fit({ ...object }).include(fit);
      if (isDropped) delete (fit.repair("null-optional", [key]).value as JsonObject)[key];
      else (fit.include(inner, key).value as JsonObject)[key] = inner?.value;
    }
    for (const key of variant.required) {
      if (owns(fittedValue(fit, object) as JsonObject, key)) continue;
      fit = this.mismatch(fit ?? new Fit(object));
    }
    return fit;
  }

  private arrange(
    variant: Variant,
    holder: JsonObject,
    keys: readonly string[],
    source: Source,
    isTop: boolean,
  ): Arrangement | undefined {
    return arrangeKeys(variant, holder, keys, isTop, this.rules, (key, target) => {
      const value = holder[key];
      // Fitting a container here and again below would be exponential in the depth.
      if (isContainer(value)) return undefined;
      return this.fit(variant.property(target), value, { source, holder, key }, true);
    });
  }

  /** Whether an optional key holds a null or `""` that its schema rejects, and that can only mean "left out". */
  private standsForAbsent(variant: Variant, object: JsonObject, key: string, fit: Fit | undefined): boolean {
    const { allowed, isStrict } = this.rules;
    const value = object[key];
    if (value !== null && value !== "") return false;
    if (!allowed.has("null-optional") && !(isStrict && value === null)) return false;
    if (!variant.declares(key) || variant.required.includes(key)) return false;
    const shape = variant.property(key);
    // Anywhere else, `""` may be a filter that was lost, and without its filter a call acts on everything.
    if (value === "" && (shape.wantsContainer || shape.wants("string") || shape.isPreprocessed)) return false;
    if (value === null) {
      // A model that leaves other keys out wrote this null to say something, such as "clear the date".
      if (!isStrict && !variant.keys.every((own) => owns(object, own))) return false;
      if (listedStrings(shape).some(spellsNull)) return false;
    }
    return (
      fit !== undefined || !shape.nodes.every((node) => validatorOf(node)(this.structure.prepare(value)))
    );
  }

  private mismatch(fit: Fit): Fit {
    this.errorsInAllBranches++;
    return fit.mismatch();
  }
}

/** Whether a key of the same object holds a list, and is declared as one. */
function standsBesideList({ holder, variant }: Origin): boolean {
  if (!variant) return false;
  return variant.keys.some((key) => {
    const shape = variant.property(key);
    return Array.isArray((holder as JsonObject)[key]) && shape.wants("array") && !shape.isOpen;
  });
}

/** One fit from those that several rules propose. */
function proposed(fits: Fit[], original: unknown): Fit | undefined {
  return fits.length < 2 ? fits[0] : chosenFit(chooseAttempt(fits), original);
}

function unreadable(value: unknown, cause: Problem): Fit {
  return new Fit(value).refuse({ ...cause, position: undefined, isInString: true });
}
