package dev.freshet.analyzer.syntax;

import java.util.Optional;
import java.util.function.UnaryOperator;

/** The frame of a window. The default is RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW. */
public record WindowFrame(Unit unit, Boundary start, Boundary end, Exclusion exclusion) {
    public static final WindowFrame DEFAULT = new WindowFrame(
            Unit.RANGE,
            new Boundary(Direction.PRECEDING, Optional.empty()),
            new Boundary(Direction.CURRENT_ROW, Optional.empty()),
            Exclusion.NO_OTHERS);

    /** What the offsets count. A frame that is unbounded at both ends has the unit RANGE. */
    public enum Unit {
        ROWS,
        RANGE,
        GROUPS
    }

    /** The side of the current row that a boundary lies on. */
    public enum Direction {
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING
    }

    /** The EXCLUDE clause. */
    public enum Exclusion {
        NO_OTHERS,
        CURRENT_ROW,
        GROUP,
        TIES
    }

    /**
     * One end of a frame.
     *
     * @param offset empty for UNBOUNDED and for CURRENT ROW
     */
    public record Boundary(Direction direction, Optional<Expression> offset) {
        public boolean isUnbounded() {
            return direction != Direction.CURRENT_ROW && offset.isEmpty();
        }

        String toSql() {
            return direction == Direction.CURRENT_ROW
                    ? "CURRENT ROW"
                    : offset.map(Expression::toSql).orElse("UNBOUNDED") + " " + direction;
        }
    }

    WindowFrame mapOffsets(UnaryOperator<Expression> mapper) {
        return new WindowFrame(
                unit,
                new Boundary(start.direction(), start.offset().map(mapper)),
                new Boundary(end.direction(), end.offset().map(mapper)),
                exclusion);
    }

    /** The frame clause with a leading space; empty for the default frame. */
    public String toSql() {
        if (equals(DEFAULT)) {
            return "";
        }
        String excluded = exclusion == Exclusion.NO_OTHERS
                ? ""
                : " EXCLUDE " + exclusion.name().replace('_', ' ');
        return " " + unit + " BETWEEN " + start.toSql() + " AND " + end.toSql() + excluded;
    }
}
