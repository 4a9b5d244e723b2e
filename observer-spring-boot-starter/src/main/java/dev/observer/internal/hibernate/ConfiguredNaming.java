package dev.observer.internal.hibernate;

import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import java.util.stream.Stream;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.naming.PhysicalNamingStrategy;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Applies the naming that Boot will give Hibernate. Tables must be known before the first migration, and Hibernate is built
 * after it. What this says is checked against Hibernate once that exists.
 */
final class ConfiguredNaming {

    private static final String NATIVE = "spring.jpa.properties.hibernate.";

    private final ListableBeanFactory beans;
    private final Environment environment;

    ConfiguredNaming(ListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
    }

    TablePattern table(TablePattern byDefault, String logicalName) {
        NamePattern table = byDefault.table();
        NamePattern named = byStrategy(logicalName);
        // A durable listener's declaration is stored, so the same table keeps its spelling.
        if (named != null && (named.quoted() != table.quoted() || !named.text().equalsIgnoreCase(table.text()))) {
            table = named;
        }
        NamePattern schema = byDefault.schema();
        if (schema == null) {
            schema = Stream.of("default_schema", "default_catalog")
                    .flatMap(key -> Stream.ofNullable(environment.getProperty(NATIVE + key)))
                    .flatMap(name -> SqlNames.parse(name).stream())
                    .findFirst()
                    .orElse(null);
        }
        return new TablePattern(byDefault.origin(), schema, table);
    }

    private @Nullable NamePattern byStrategy(String logicalName) {
        try {
            PhysicalNamingStrategy strategy = strategy();
            Identifier name =
                    strategy == null ? null : strategy.toPhysicalTableName(Identifier.toIdentifier(logicalName), null);
            return name == null ? null : new NamePattern(name.getText(), name.isQuoted());
        } catch (RuntimeException needsTheDatabase) {
            return null;
        }
    }

    private @Nullable PhysicalNamingStrategy strategy() {
        PhysicalNamingStrategy bean =
                beans.getBeanProvider(PhysicalNamingStrategy.class).getIfUnique();
        String name = environment.getProperty(
                "spring.jpa.hibernate.naming.physical-strategy",
                environment.getProperty(NATIVE + "physical_naming_strategy", ""));
        return bean != null || name.isBlank()
                ? bean
                : BeanUtils.instantiateClass(
                        ClassUtils.resolveClassName(name.strip(), null), PhysicalNamingStrategy.class);
    }
}
