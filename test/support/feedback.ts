// What a scripted model can learn from feedback.

export const tokenIn = (feedback) => /"_confirm": "(\w+)"/.exec(feedback)?.[1];

export const sizeIn = (feedback) => Number(/at most (\d+) characters/.exec(feedback)?.[1]) || undefined;
