package dev.observer.autoconfigure;

import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.support.ConfigurationException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;

/** Says which DataSource beans are observed, without creating any. */
final class DataSourceChoice {

    private DataSourceChoice() {}

    /** The listed ones, or else the primary one if there is one. */
    static List<String> of(ObserverProperties properties, ConfigurableListableBeanFactory beans) {
        List<String> listed = NamePattern.splitLists(properties.dataSources());
        if (listed.isEmpty()) {
            return primary(beans).stream().toList();
        }
        List<String> all = all(beans);
        return listed.stream()
                .map(name -> all.stream()
                        .filter(bean -> bean.equals(name)
                                || Arrays.asList(beans.getAliases(bean)).contains(name))
                        .findFirst()
                        .orElseThrow(() -> new ConfigurationException(
                                "observer.data-sources names \"" + name + "\", but there is no such DataSource bean."
                                        + Suggestions.didYouMean(name, all),
                                "Use the names of the application's DataSource beans: " + all + ".")))
                .distinct()
                .toList();
    }

    static List<String> all(ConfigurableListableBeanFactory beans) {
        return Arrays.stream(beans.getBeanNamesForType(DataSource.class, true, false))
                .filter(name -> !ScopedProxyUtils.isScopedTarget(name))
                .toList();
    }

    /** The one that would be injected into a parameter called {@code dataSource}. */
    static Optional<String> primary(ConfigurableListableBeanFactory beans) {
        List<String> all = all(beans);
        List<Predicate<String>> rules = List.of(
                name -> true,
                name -> is(beans, name, BeanDefinition::isPrimary),
                name -> !is(beans, name, DataSourceChoice::standsBack),
                name -> name.equals("dataSource"));
        return rules.stream()
                .map(rule -> all.stream().filter(rule).toList())
                .filter(names -> names.size() == 1)
                .map(names -> names.get(0))
                .findFirst();
    }

    private static boolean standsBack(BeanDefinition definition) {
        return definition.isFallback()
                || !definition.isAutowireCandidate()
                || (definition instanceof AbstractBeanDefinition full && !full.isDefaultCandidate());
    }

    private static boolean is(ConfigurableListableBeanFactory beans, String name, Predicate<BeanDefinition> test) {
        return beans.containsBeanDefinition(name) && test.test(beans.getBeanDefinition(name));
    }
}
