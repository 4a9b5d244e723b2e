package dev.observer;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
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
                .resideInAnyPackage("dev.observer.setup", "dev.observer.autoconfigure", "dev.observer.internal..")
                .check(ALL);
    }

    @Test
    void theApiDoesNotSeeTheInternals() {
        noClasses()
                .that()
                .resideInAnyPackage(API)
                .and()
                .doNotBelongToAnyOf(Row.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.observer.internal..")
                .check(ALL);
    }

    @Test
    void rowSeesOnlyTheBindingWhichSeesNothingElse() {
        String binding = "dev.observer.internal.binding";
        noClasses()
                .that()
                .belongToAnyOf(Row.class)
                .or()
                .resideInAPackage(binding)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.observer..")
                        .and(resideOutsideOfPackage(binding))
                        .and(not(belongToAnyOf(Row.class))))
                .check(ALL);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(ALL);
    }

    @ParameterizedTest
    @CsvSource({
        "sqlite, org.sqlite..",
        "postgres, org.postgresql..",
        "mysql, com.mysql..",
        "mysql, org.mariadb..",
        "mysql, com.github.shyiko.."
    })
    void onlyADatabasesOwnPackageKnowsOfIt(String database, String driver) {
        String own = "dev.observer.internal." + database + "..";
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

    @ParameterizedTest
    @CsvSource({
        "'', binding support sql schema jdbc selection config entry log relay state dialect server sqlite postgres mysql delivery durable messaging replica query include repository engine",
        "durable., listener admin",
        "sqlite., driver catalog change trigger session durable store",
        "mysql., driver value binlog catalog log cascade stream session",
        "postgres., driver value install log logical session"
    })
    void aPackageImportsOnlyThoseBeforeIt(String parent, String order) {
        List<String> layers = Stream.of(order.split(" "))
                .map(name -> "dev.observer.internal." + parent + name + "..")
                .toList();
        for (int i = 0; i < layers.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAPackage(layers.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layers.subList(i + 1, layers.size()).toArray(String[]::new))
                    .check(ALL);
        }
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(ALL.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }
}
