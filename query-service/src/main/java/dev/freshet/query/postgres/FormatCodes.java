package dev.freshet.query.postgres;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.Serializable;
import java.util.List;

/** The format codes of a Bind message: none for all text, one for all fields, or one for each field. */
record FormatCodes(List<Integer> codes) implements Serializable {
    static final FormatCodes TEXT = new FormatCodes(List.of());
    static final FormatCodes BINARY = new FormatCodes(List.of(1));

    boolean isBinary(int index) {
        if (codes.size() > 1 && index >= codes.size()) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST, "The Bind message has " + codes.size() + " format codes for more fields.");
        }
        return !codes.isEmpty() && codes.get(codes.size() == 1 ? 0 : index) == 1;
    }
}
