package dev.freshet.service.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Who may call. With no tokens and no issuer, the server listens on loopback only and trusts whoever is there. */
@ConfigMapping(prefix = "freshet")
public interface AccessSettings {
    /** Bearer tokens that may query and read, separated by commas. */
    @WithName("tokens.reader")
    Optional<List<String>> readerTokens();

    /** Bearer tokens that may land and retract files and send punctuation, and cannot read tables. */
    @WithName("tokens.feeder")
    Optional<List<String>> feederTokens();

    /** Bearer tokens that may do everything. */
    @WithName("tokens.admin")
    Optional<List<String>> adminTokens();

    /** The OpenID Connect provider whose signed access tokens are taken, exactly as it names itself. */
    @WithName("oidc.issuer")
    Optional<URI> issuer();

    /** The audience that such a token must have. */
    @WithName("oidc.audience")
    @WithDefault("freshet")
    String audience();

    /** The claim that lists a token's roles; {@code realm_access/roles} is one inside another. */
    @WithName("oidc.roles-claim")
    @WithDefault("roles")
    String rolesClaim();

    /** What comes before {@code reader}, {@code feeder} and {@code admin} in that claim, such as {@code freshet-}. */
    @WithName("oidc.role-prefix")
    Optional<String> rolePrefix();

    /** The claim that lists a token's groups, such as {@code groups} or {@code cognito:groups}. */
    @WithName("oidc.groups-claim")
    Optional<String> groupsClaim();

    /** The groups that a table's {@code grants} may name. */
    @WithName("groups")
    Map<String, GroupSettings> groups();

    /** One group. */
    interface GroupSettings {
        /** Bearer tokens of the group's members. Without a role they read only what {@code grants} gives them. */
        @WithName("tokens")
        List<String> tokens();
    }
}
