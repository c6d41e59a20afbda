package dev.freshet.service.access;

import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import java.security.Principal;
import java.util.Set;
import java.util.stream.Stream;

/** An authenticated caller: the principal of every {@link SecurityIdentity} that is not anonymous. */
public record User(String name, Set<String> roles, Set<String> groups) implements Principal {
    /** The caller of a server without credentials. */
    public static final User LOCAL_ADMIN = new User("local", Set.of(Roles.ADMIN), Set.of());

    public static User from(SecurityIdentity identity) {
        return (User) identity.getPrincipal();
    }

    @Override
    public String getName() {
        return name;
    }

    public boolean hasRole(String role) {
        return role.equals(Roles.GROUP_MEMBER)
                ? !groups.isEmpty()
                : roles.contains(role) || roles.contains(Roles.ADMIN);
    }

    SecurityIdentity toIdentity() {
        QuarkusSecurityIdentity.Builder identity =
                QuarkusSecurityIdentity.builder().setPrincipal(this);
        Stream.concat(Roles.ASSIGNABLE.stream(), Stream.of(Roles.GROUP_MEMBER))
                .filter(this::hasRole)
                .forEach(identity::addRole);
        return identity.build();
    }
}
