package dev.observer.autoconfigure;

import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.support.ConfigurationException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Binds the properties straight from the environment, since they are needed before any bean may be created. */
final class PropertiesBinder {

    private static final Log LOG = LogFactory.getLog(PropertiesBinder.class);
    private static final String PREFIX = "observer";
    private static final int TYPO = 2;

    private PropertiesBinder() {}

    static ObserverProperties bind(Environment environment) {
        return Binder.get(environment).bindOrCreate(PREFIX, ObserverProperties.class);
    }

    /** A misspelt key could leak a secret, so it is an error. A key unlike any of ours may be the application's own. */
    static void checkKeys(Environment environment) {
        try {
            Binder.get(environment)
                    .bind(
                            PREFIX,
                            Bindable.of(ObserverProperties.class),
                            new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
        } catch (BindException failure) {
            if (!(failure.getCause() instanceof UnboundConfigurationPropertiesException unbound)) {
                throw failure;
            }
            unbound.getUnboundProperties().stream()
                    .map(ConfigurationProperty::getName)
                    .forEach(PropertiesBinder::report);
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
