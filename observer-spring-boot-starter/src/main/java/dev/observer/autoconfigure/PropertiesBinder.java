package dev.observer.autoconfigure;

import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.ConfigurationException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Binds the properties straight from the environment, since they are needed before any bean may be created. */
final class PropertiesBinder {

    private static final Log LOG = LogFactory.getLog(PropertiesBinder.class);
    private static final String PREFIX = "observer";
    private static final int TYPO = 2;
    private static final Pattern BETWEEN_NAMES = Pattern.compile("[\\s.,;\"`\\[\\]]+");
    private static final Pattern HIDING = Pattern.compile("column|exclu|secrets|mask|redact|hid[de]|sensitive|pii");

    private PropertiesBinder() {}

    static ObserverProperties bind(Environment environment) {
        return Binder.get(environment).bindOrCreate(PREFIX, ObserverProperties.class);
    }

    /** A misspelt key could leak a secret, so it is an error. A key unlike any of ours may be the application's own. */
    static void checkKeys(Environment environment) {
        unknown(environment, new HashSet<>()).stream()
                .map(ConfigurationProperty::getName)
                .forEach(PropertiesBinder::report);
    }

    /** A key that is unlike any of ours, but names a column, is a list of secrets under a wrong name. */
    static void checkKeys(Environment environment, Collection<Inventory> databases) {
        Set<ConfigurationPropertyName> ours = new HashSet<>();
        Map<String, Object> unknown = new LinkedHashMap<>();
        unknown(environment, ours)
                .forEach(property -> unknown.put(property.getName().toString(), property.getValue()));
        unknown.putAll(unknownVariables(environment, ours));
        for (Map.Entry<String, Object> property : unknown.entrySet()) {
            String key = property.getKey();
            String text = SqlText.fold(key + "."
                    + environment.resolvePlaceholders(property.getValue().toString()));
            List<String> words = List.of(BETWEEN_NAMES.split(text.replaceAll("\\[\\d+]", "")));
            boolean saysSo = HIDING.matcher(SqlText.fold(key)).find();
            if (databases.stream().anyMatch(database -> namesColumn(words, saysSo, database))) {
                throw new ConfigurationException(
                        key
                                + " names a column, but is not one of Observer's properties, so that column would be published.",
                        "List columns to keep out of events in observer.exclude-columns. If the key is your application's own, give it another prefix.");
            }
        }
    }

    private static boolean namesColumn(List<String> words, boolean alone, Inventory database) {
        return database.tables().entrySet().stream()
                .anyMatch(table -> table.getValue().stream()
                        .map(SqlText::fold)
                        .anyMatch(column -> (alone && words.contains(column))
                                || Stream.of(SqlText.fold(table.getKey().table()), "*")
                                        .anyMatch(name ->
                                                Collections.indexOfSubList(words, List.of(name, column)) >= 0)));
    }

    /** Underscores may stand for dots or for dashes, so only the letters and digits of the names are compared. */
    private static Map<String, Object> unknownVariables(Environment environment, Set<ConfigurationPropertyName> ours) {
        Set<String> known = ours.stream().map(name -> letters(name.toString())).collect(Collectors.toSet());
        Map<String, Object> unknown = new LinkedHashMap<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
                variables.getSource().forEach((name, value) -> {
                    if (SqlText.fold(name).startsWith(PREFIX + "_") && !known.contains(letters(name))) {
                        unknown.put(name, value);
                    }
                });
            }
        }
        return unknown;
    }

    /** Without the index of a list's element. */
    private static String letters(String name) {
        return SqlText.fold(name).replaceAll("[_\\[]\\d+[_\\]]*$|[^a-z0-9]", "");
    }

    /** Leaves environment variables out, and adds the names that were looked for to {@code ours}. */
    private static Set<ConfigurationProperty> unknown(Environment environment, Set<ConfigurationPropertyName> ours) {
        BindHandler noting = new BindHandler() {
            @Override
            public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
                ours.add(name);
                return target;
            }
        };
        try {
            Binder.get(environment)
                    .bind(
                            PREFIX,
                            Bindable.of(ObserverProperties.class),
                            new NoUnboundElementsBindHandler(
                                    noting,
                                    source -> !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)
                                            && new UnboundElementsSourceFilter().apply(source)));
            return Set.of();
        } catch (BindException failure) {
            if (failure.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
                // Spring Boot gives an empty key its default, but then counts it as unbound.
                return unbound.getUnboundProperties().stream()
                        .filter(property -> !ours.contains(property.getName())
                                || !environment
                                        .resolvePlaceholders(property.getValue().toString())
                                        .isBlank())
                        .collect(Collectors.toCollection(LinkedHashSet::new));
            }
            throw failure;
        }
    }

    private static void report(ConfigurationPropertyName key) {
        List<String> known = keys().toList();
        String problem = key + " is not one of Observer's properties." + Suggestions.didYouMean(key.toString(), known);
        String group = key.chop(2).toString();
        if (known.stream()
                .anyMatch(ours -> Suggestions.distance(
                                group,
                                ConfigurationPropertyName.of(ours).chop(2).toString())
                        <= TYPO)) {
            throw new ConfigurationException(
                    problem, "Correct or remove it. A list is written [a, b], or with one \"- a\" on each line.");
        }
        LOG.warn(problem);
    }

    static Stream<String> keys() {
        return keys(PREFIX, ObserverProperties.class);
    }

    private static Stream<String> keys(String prefix, Class<?> type) {
        if (!type.isRecord()) {
            return Stream.of(prefix);
        }
        return Arrays.stream(type.getRecordComponents())
                .flatMap(part ->
                        keys(prefix + "." + DataObjectPropertyName.toDashedForm(part.getName()), part.getType()));
    }
}
