package dev.freshet.engine.result;

import java.sql.SQLException;
import java.util.Objects;

/** Carries the driver's error through an encoder to {@link BoundQuery}, whose session translates it. */
final class DriverException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DriverException(SQLException cause) {
        super(cause);
    }

    SQLException unwrap() {
        return (SQLException) Objects.requireNonNull(getCause());
    }
}
