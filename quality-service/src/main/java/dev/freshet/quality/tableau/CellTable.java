package dev.freshet.quality.tableau;

import dev.freshet.checks.ViolationCount;
import java.util.stream.IntStream;

/**
 * The input of a tableau search: one cell for each combination of attribute values, with its unit and violation counts.
 * A value's code is its rank within its attribute. Not modified after it is filled.
 */
public final class CellTable {
    private final int[][] codes;
    private final int[] valueCounts;
    private final long[] units;
    private final long[] keptUnits;
    private int size;

    public CellTable(int attributes, int capacity) {
        codes = new int[attributes][capacity];
        valueCounts = new int[attributes];
        units = new long[capacity];
        keptUnits = new long[capacity];
    }

    public void add(int[] values, ViolationCount count) {
        for (int attribute = 0; attribute < codes.length; attribute++) {
            codes[attribute][size] = values[attribute];
            valueCounts[attribute] = Math.max(valueCounts[attribute], values[attribute] + 1);
        }
        units[size] = count.units();
        keptUnits[size++] = count.units() - count.violations();
    }

    public int size() {
        return size;
    }

    public int getAttributeCount() {
        return codes.length;
    }

    public int getCode(int attribute, int cell) {
        return codes[attribute][cell];
    }

    /** One more than the attribute's highest code. */
    public int getValueCount(int attribute) {
        return valueCounts[attribute];
    }

    public ViolationCount getCount(int cell) {
        return new ViolationCount(units[cell], units[cell] - keptUnits[cell]);
    }

    public ViolationCount getTotal() {
        return IntStream.range(0, size).mapToObj(this::getCount).reduce(ViolationCount.ZERO, ViolationCount::plus);
    }
}
