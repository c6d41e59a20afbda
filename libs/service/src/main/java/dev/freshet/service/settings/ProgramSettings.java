package dev.freshet.service.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The programs that definitions may name. */
@ConfigMapping(prefix = "freshet")
public interface ProgramSettings {
    /** The programs that {@code finder} may name. Each prints the paths of a feed's files, one a line. */
    @WithName("finders")
    Map<String, Registered> finders();

    /** The programs that {@code extract} may name. Each reads a file on its standard input and prints its rows. */
    @WithName("extractors")
    Map<String, Registered> extractors();

    /** One program. */
    interface Registered {
        /** The executable and its arguments, separated by commas. No shell sees them. */
        @WithName("command")
        List<String> command();

        /** How long one run may take. */
        @WithName("timeout")
        @WithDefault("5m")
        Duration timeout();

        /** Variables for it. Of the server's own it gets only {@code PATH}, {@code LANG} and {@code LC_ALL}. */
        @WithName("environment")
        Map<String, String> environment();
    }
}
