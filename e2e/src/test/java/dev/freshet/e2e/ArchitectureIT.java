package dev.freshet.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The dependency rules between modules. It reads the compiled classes, so it runs after all modules are built. */
class ArchitectureIT {
    private static final String ROLES = "jakarta.annotation.security.RolesAllowed";
    private static final String OPEN = "jakarta.annotation.security.PermitAll";

    private static final String SHARED = "model store engine analyzer formats landing checks tables bus";

    private static JavaClasses product;

    @BeforeAll
    static void read() throws IOException {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        product = new ClassFileImporter()
                .importPaths(Modules.listProductModules().stream()
                        .map(module -> module.resolve("target/classes"))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "model, ''",
        "runtime, model",
        "bus, model",
        "store, model",
        "engine, model",
        "analyzer, model engine",
        "formats, model engine analyzer",
        "landing, model store",
        "checks, model store engine analyzer",
        "tables, model store engine analyzer formats landing",
        "definitions, model store engine analyzer formats checks",
        "service, " + SHARED,
        "ingest, service definitions " + SHARED,
        "scheduler, service definitions " + SHARED,
        "propagator, service definitions " + SHARED,
        "quality, service definitions " + SHARED,
        "query, service definitions " + SHARED,
        "cli, model store engine analyzer formats landing tables definitions",
        "standalone, model bus service"
    })
    void limitsModuleDependencies(String module, String below) {
        noClasses()
                .that(resideInAnyPackage(packages(module)))
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.freshet..")
                        .and(not(resideInAnyPackage(packages(module + " runtime " + below)))))
                .check(product);
    }

    @ParameterizedTest
    @CsvSource({
        "org.duckdb.., engine",
        "java.sql.., engine",
        "org.apache.arrow.., engine",
        "io.minio.., store landing service",
        "org.apache.kafka.., service standalone ingest propagator",
        "org.eclipse.microprofile.reactive.., service ingest scheduler propagator quality query",
        "io.quarkus.., service ingest scheduler propagator quality query standalone",
        "jakarta.., service ingest scheduler propagator quality query standalone"
    })
    void confinesLibraryToItsModules(String library, String modules) {
        noClasses()
                .that(not(resideInAnyPackage(packages(modules))))
                .should()
                .dependOnClassesThat(resideInAnyPackage(library))
                .check(product);
    }

    @Test
    void keepsModelFreeOfIoAndClocks() {
        noClasses()
                .that(resideInAnyPackage(packages("model")))
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                        "java.nio.file..", "java.net.http..", "java.sql..", "com.fasterxml.jackson.databind.."))
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(product);
    }

    @Test
    void forbidsGenericPackageNames() {
        classes()
                .should()
                .resideOutsideOfPackages("..util..", "..impl..", "..common..")
                .check(product);
    }

    @Test
    void declaresRolesOnEveryEndpoint() {
        methods()
                .that(describe(
                        "answer HTTP",
                        (JavaMethod method) -> Stream.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
                                .anyMatch(verb -> method.isAnnotatedWith("jakarta.ws.rs." + verb))))
                .should()
                .beAnnotatedWith(ROLES)
                .orShould()
                .beAnnotatedWith(OPEN)
                .orShould()
                .beDeclaredInClassesThat()
                .areAnnotatedWith(ROLES)
                .orShould()
                .beDeclaredInClassesThat()
                .areAnnotatedWith(OPEN)
                .check(product);
    }

    private static String[] packages(String modules) {
        return Stream.of(modules.strip().split(" ", -1))
                .map(module -> "dev.freshet." + module + "..")
                .toArray(String[]::new);
    }

    @Test
    void givesEveryProductionClassUniqueSimpleName() {
        assertThat(product.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void documentsEveryPackage() {
        assertThat(product.stream()
                        .filter(type -> !Files.exists(findSourceDirectory(type).resolve("package-info.java")))
                        .map(JavaClass::getPackageName)
                        .distinct())
                .isEmpty();
    }

    @Test
    void namesEverySettingExplicitly() {
        methods()
                .that()
                .areDeclaredInClassesThat()
                .areAnnotatedWith("io.smallrye.config.ConfigMapping")
                .and()
                .haveModifier(JavaModifier.ABSTRACT)
                .should()
                .beAnnotatedWith("io.smallrye.config.WithName")
                .check(product);
    }

    private static Path findSourceDirectory(JavaClass type) {
        Path classFile = Path.of(type.getSource().orElseThrow().getUri());
        return Path.of(classFile.getParent().toString().replace("/target/classes/", "/src/main/java/"));
    }
}
