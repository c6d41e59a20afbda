package dev.freshet.scheduler.webhook;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The HTTP endpoints to which the leading scheduler posts events. */
@ConfigMapping(prefix = "freshet")
public interface WebhookSettings {
    /** The endpoints, by name. */
    @WithName("webhooks")
    Map<String, Endpoint> endpoints();

    /** One endpoint. */
    interface Endpoint {
        /** The http or https URL to post to. */
        @WithName("url")
        URI url();

        /** The event types to post, separated by commas, with or without the prefix {@code dev.freshet.}. */
        @WithName("types")
        @WithDefault("alert.raised,alert.cleared")
        List<String> types();

        /** {@code cloudevents} posts a structured CloudEvent; {@code slack} posts a readable message. */
        @WithName("format")
        @WithDefault("cloudevents")
        WebhookFormat format();

        /** The key of the HMAC in the header {@code webhook-signature}. Without it, requests are not signed. */
        @WithName("secret")
        Optional<String> secret();
    }
}
