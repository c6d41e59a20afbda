package dev.freshet.quality.tableau;

/**
 * The attribute on which a pattern may hold a range.
 *
 * @param nonNullCount only codes below this may be in a range, which excludes the code of NULL
 */
public record OrderedAttribute(int index, int nonNullCount) {}
