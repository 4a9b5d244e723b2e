package dev.observer;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {

    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.observer");
    private static final String[] API = {
        "dev.observer", "dev.observer.repository", "dev.observer.messaging", "dev.observer.test"
    };

    @Test
    void allThatIsNotApiIsInternal() {
        classes()
                .that()
                .resideOutsideOfPackages(API)
                .should()
                .resideInAnyPackage("dev.observer.setup", "dev.observer.autoconfigure", "dev.observer.internal.*")
                .check(ALL);
    }

    @Test
    void theApiDoesNotSeeTheInternals() {
        noClasses()
                .that()
                .resideInAnyPackage(API)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.observer.internal..")
                .check(ALL);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(ALL);
    }

    @ParameterizedTest
    @CsvSource({"sqlite, org.sqlite..", "postgres, org.postgresql..", "mysql, com.mysql.."})
    void onlyADatabasesOwnPackageKnowsOfIt(String database, String driver) {
        String own = "dev.observer.internal." + database;
        noClasses()
                .that()
                .resideOutsideOfPackage(own)
                .and()
                .doNotHaveSimpleName("Dialects")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(own, driver)
                .check(ALL);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(ALL.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }
}
