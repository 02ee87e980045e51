import { isContainer, isObject, type JsonObject, owns } from "../json.js";
import { type Fault, fault } from "../parse/fault.js";
import type { Reading } from "../parse/reader.js";
import type { Outline } from "../schema/compile.js";
import type { Shape, Variant } from "../schema/shape.js";
import { validatorOf } from "../schema/validator.js";
import { agreed, Fit, fittedValue } from "./fit.js";
import { type Arrangement, arrangeKeys, type CoercionRules, wrapperKey } from "./keys.js";
import { fitsPlainly } from "./plain.js";
import { type Holder, Source } from "./source.js";
import { enumCases, isSingleValue, opensAsJson, stringifiedScalar } from "./values.js";

type Fits = Map<Holder, Fit | undefined>;

/** A value's place in the tree as it was read, which is where its spelling and its content can be looked up. */
interface Place {
  source: Source;
  holder: Holder;
  key: string | number;
}

/** Fits a reading to its tool's shape without changing it. Gives nothing if it fits as it is. */
export function coerce(
  reading: Reading<JsonObject>,
  outline: Outline,
  aliases: ReadonlyMap<string, string>,
  rules: CoercionRules,
): Fit | undefined {
  if (fitsPlainly(outline.shape, reading.value)) return undefined;
  const coercion = new Coercion(rules, aliases, outline);
  const fit = coercion.fitRoot(reading.value, new Source(reading, rules));
  if (!fit || fit.faults > 0 || !coercion.metUnion) return fit;

  // A change made for one branch, or taken back, can leave a key undeclared in the branch that the schema then
  // accepts. So the result must stand without repairs. Its numbers have been judged, as those of text are.
  const strict = { ...rules, allowed: new Set<never>() };
  const result = new Source({ ...reading, text: "" }, strict);
  return fit.include(new Coercion(strict, aliases, outline).fitRoot(fit.value as JsonObject, result));
}

class Coercion {
  metUnion = false;
  /** Each branch of a recursive union visits the same members, so without this the time is exponential. */
  private unions: Map<Shape, { asItem: Fits; asProperty: Fits }> | undefined;

  constructor(
    private readonly rules: CoercionRules,
    private readonly aliases: ReadonlyMap<string, string>,
    private readonly outline: Outline,
  ) {}

  fitRoot(object: JsonObject, source: Source): Fit | undefined {
    const { shape } = this.outline;
    this.metUnion = !shape.sole;
    const direct = this.fitVariants(shape, object, source, true);
    if (!direct || direct.isClean || !this.rules.allowed.has("wrapper")) return direct;
    const key = wrapperKey(object, shape.candidates(object));
    if (key === undefined) return direct;
    const held = object[key];
    const layer = typeof held === "string" ? this.openLayer(held, { source, holder: object, key }) : source;
    if (!(layer instanceof Source)) return layer ? unreadable(object, layer) : direct;
    const inner = layer === source ? held : layer.reading.value;
    if (!isObject(inner)) return direct;
    const fit = this.fitVariants(shape, inner, layer, true);
    const unwrapped = new Fit(fittedValue(fit, inner)).repair("wrapper");
    return (layer === source ? unwrapped : noteLayer(unwrapped, layer)).include(fit);
  }

  private fit(shape: Shape, value: unknown, place: Place, mayWrap: boolean): Fit | undefined {
    if (shape.isOpen) return undefined;
    this.metUnion ||= !shape.sole && shape.wantsContainer;
    if (isContainer(value)) return this.fitContainer(shape, value, place, mayWrap);
    if (this.accepts(shape, value)) {
      // Another parser has been over parsed input, and may have rounded this one already.
      const mayBeRounded = !place.source.isText && Number.isInteger(value) && !Number.isSafeInteger(value);
      return mayBeRounded && !shape.wants("number")
        ? unreadable(value, fault("imprecise-number"))
        : undefined;
    }
    if (typeof value === "string" && shape.wantsContainer) {
      const layer = this.openLayer(value, place);
      if (layer instanceof Source) return this.fitLayer(shape, value, layer, place, mayWrap);
      if (layer) return unreadable(value, layer);
    }
    const proposals = this.scalarProposals(shape, value, place);
    if (mayWrap) this.withWrapped(proposals, shape, value, place);
    return agreed(proposals, value) ?? new Fit(value).misfit();
  }

  /**
   * In a union, a bound or pattern may be what sends a value to another branch. Only an exact schema is trusted
   * with that: a library's pattern may be stricter than the library, and a value it accepts must stay untouched.
   */
  private accepts(shape: Shape, scalar: unknown): boolean {
    if (!shape.admits(scalar)) return false;
    if (!this.outline.isExact || shape.variants.length === 1 || typeof scalar !== "string") return true;
    return shape.nodes.every((node) => validatorOf(node)(scalar));
  }

  private scalarProposals(shape: Shape, value: unknown, { source, holder, key }: Place): Fit[] {
    const { allowed } = this.rules;
    const proposals: Fit[] = [];
    if (typeof value === "string") {
      const scalar = allowed.has("stringified-scalar") ? stringifiedScalar(value, shape) : undefined;
      if (Number.isNaN(scalar)) return [unreadable(value, fault("imprecise-number"))];
      if (scalar !== undefined) proposals.push(new Fit(scalar).repair("stringified-scalar"));
      for (const member of allowed.has("enum-case") ? enumCases(value, shape) : []) {
        if (member !== value) proposals.push(new Fit(member).repair("enum-case"));
      }
    } else if (typeof value === "number" && allowed.has("number-to-string") && shape.wants("string")) {
      const text = source.spelling(value, holder, key);
      if (text !== undefined && shape.admits(text)) proposals.push(new Fit(text).repair("number-to-string"));
    }
    return proposals;
  }

  /** Adds to `proposals` each way in which the value is the one item of an array. */
  private withWrapped(proposals: Fit[], shape: Shape, value: unknown, place: Place): Fit[] {
    if (!shape.wantsContainer || !this.rules.allowed.has("single-value") || !isSingleValue(value))
      return proposals;
    for (const variant of shape.variants) {
      if (!variant.types.includes("array")) continue;
      const item = this.fit(variant.item(0), value, place, false);
      if (!item?.misfits)
        proposals.push(new Fit([fittedValue(item, value)]).repair("single-value").include(item, 0));
    }
    return proposals;
  }

  /** Reads text as stringified JSON. Gives nothing for text that is no JSON at all, which may be a single value. */
  private openLayer(text: string, { source, holder, key }: Place): Source | Fault | undefined {
    if (!this.rules.allowed.has("stringified-json") || !opensAsJson(text)) return undefined;
    const layer = source.open(text, holder, key);
    return layer instanceof Source || layer?.category !== "syntax" ? layer : undefined;
  }

  private fitLayer(shape: Shape, text: string, layer: Source, place: Place, mayWrap: boolean): Fit {
    const content = layer.reading.value as Holder;
    if (fitsPlainly(shape, content)) return noteLayer(new Fit(content), layer);
    const fit = this.fitContainer(shape, content, { ...place, source: layer }, mayWrap);
    if (fit?.misfits && !shape.admits(content)) return new Fit(text).misfit();
    return noteLayer(new Fit(fittedValue(fit, content)), layer).include(fit);
  }

  private fitContainer(shape: Shape, value: Holder, place: Place, mayWrap: boolean): Fit | undefined {
    const known = shape.variants.length > 1 ? this.fitsOf(shape, mayWrap) : undefined;
    if (known?.has(value)) return known.get(value);
    let fit = this.fitVariants(shape, value, place.source, false);
    if (fit?.misfits && mayWrap) fit = agreed(this.withWrapped([], shape, value, place), value) ?? fit;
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
    const candidates = shape.candidates(value);
    if (candidates.length === 0) return new Fit(value).misfit();
    if (shape.sole) return this.fitVariant(shape.sole, value, source, isTop);
    const fits: Fit[] = [];
    for (const variant of candidates) {
      const fit = this.fitVariant(variant, value, source, isTop);
      const isInTheRunning = candidates.length > 1 && (fit?.isClean ?? true);
      if (isInTheRunning && this.breaksRule(variant, fittedValue(fit, value)))
        fits.push((fit ?? new Fit(value)).misfit());
      else if (fit) fits.push(fit);
      else return undefined;
    }
    return agreed(fits, value);
  }

  private fitVariant(variant: Variant, value: Holder, source: Source, isTop: boolean): Fit | undefined {
    return Array.isArray(value)
      ? this.fitItems(variant, value, source)
      : this.fitKeys(variant, value, source, isTop);
  }

  /** A branch that a bound rules out must not vouch for keys, which another would then let through undeclared. */
  private breaksRule({ parts }: Variant, container: unknown): boolean {
    if (!this.outline.isExact) return false;
    const value = this.outline.prepare(container);
    return !parts.every((part) => validatorOf(part)(value));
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
    const arranged = variant.expects(keys) ? undefined : this.arrange(variant, object, source, isTop);
    let fit = arranged?.fit;
    for (const key of arranged ? [...arranged.origins.keys()] : keys) {
      const origin = arranged?.origins.get(key) ?? key;
      const value = object[origin];
      const inner = this.fit(variant.property(key), value, { source, holder: object, key: origin }, true);
      if (!inner) continue;
      fit ??= new Fit({ ...object });
      if (value === null && this.dropsNull(variant, key))
        delete (fit.repair("null-optional", [key]).value as JsonObject)[key];
      else (fit.include(inner, key).value as JsonObject)[key] = inner.value;
    }
    for (const key of variant.required) {
      if (owns(fittedValue(fit, object) as JsonObject, key)) continue;
      fit = (fit ?? new Fit(object)).misfit();
    }
    return fit;
  }

  private arrange(
    variant: Variant,
    holder: JsonObject,
    source: Source,
    isTop: boolean,
  ): Arrangement | undefined {
    return arrangeKeys(variant, holder, isTop ? this.aliases : undefined, this.rules, (key, target) => {
      const value = holder[key];
      // Fitting a container here and again below would be exponential in the depth.
      if (isContainer(value)) return undefined;
      return this.fit(variant.property(target), value, { source, holder, key }, true);
    });
  }

  private dropsNull(variant: Variant, key: string): boolean {
    return (
      this.rules.allowed.has("null-optional") && variant.declares(key) && !variant.required.includes(key)
    );
  }
}

function unreadable(value: unknown, cause: Fault): Fit {
  return new Fit(value).fault({ path: cause.path, code: "unreadable", fault: cause });
}

function noteLayer(fit: Fit, { reading }: Source): Fit {
  fit.repair("stringified-json");
  for (const { kind, path } of reading.repairs) fit.repair(kind, path);
  return fit;
}
