package dev.freshet.service;

import com.google.common.base.Throwables;
import dev.freshet.model.error.FreshetException;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.QuarkusBindException;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigValidationException;
import org.eclipse.microprofile.config.ConfigProvider;

/** Starts a process. A startup failure that the operator can correct is reported in one line. */
@QuarkusMain
public final class ServiceLauncher {
    private static final System.Logger LOG = System.getLogger(ServiceLauncher.class.getName());

    private ServiceLauncher() {}

    public static void main(String[] arguments) {
        run(SingleServiceApplication.class);
    }

    public static void run(Class<? extends QuarkusApplication> application) {
        Quarkus.run(application, (status, failure) -> {
            if (failure != null) {
                System.err.println(formatStartupFailure(failure));
            }
            System.exit(status);
        });
    }

    public static String formatStartupFailure(Throwable failure) {
        return "freshet: "
                + Throwables.getCausalChain(failure).stream()
                        .filter(cause -> cause instanceof FreshetException
                                || cause instanceof QuarkusBindException
                                || cause instanceof ConfigurationException
                                || cause instanceof ConfigValidationException)
                        .map(cause -> String.valueOf(cause.getMessage()).strip().replaceAll("\\s*\\R\\s*", " "))
                        .findFirst()
                        .orElseGet(() -> Throwables.getStackTraceAsString(failure));
    }

    /** One service of a cluster. */
    public static final class SingleServiceApplication implements QuarkusApplication {
        @Override
        public int run(String... arguments) {
            var config = ConfigProvider.getConfig();
            LOG.log(
                    System.Logger.Level.INFO,
                    "{0} listens on {1}:{2}.",
                    config.getValue("quarkus.application.name", String.class),
                    config.getValue("quarkus.http.host", String.class),
                    config.getValue("quarkus.http.port", String.class));
            Quarkus.waitForExit();
            return 0;
        }
    }
}
