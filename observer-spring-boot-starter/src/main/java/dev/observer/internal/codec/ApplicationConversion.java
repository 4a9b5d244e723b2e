package dev.observer.internal.codec;

import dev.observer.internal.binding.Conversion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.Converter;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Converts a column's value as the application would: by a {@code Converter} bean, or by Jackson. */
public final class ApplicationConversion implements Conversion {

    private static final String WRITING = "org.springframework.data.convert.WritingConverter";

    private final ConfigurableListableBeanFactory beans;
    private final JsonColumns json;
    private final Supplier<List<Rule>> converters = SingletonSupplier.of(this::findConverters);

    private record Rule(Class<?> source, ResolvableType target, Function<Object, @Nullable Object> function) {}

    /** It asks for no bean until it converts a value. */
    public ApplicationConversion(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.json = new JsonColumns(beans);
    }

    @Override
    public @Nullable Object apply(Function<Class<?>, Object> stored, TypeDescriptor wanted) {
        Object value = stored.apply(Object.class);
        if (wanted.getObjectType().isInstance(value)) {
            return value;
        }
        List<Rule> rules = converters.get().stream()
                .filter(rule -> wanted.isPrimitive()
                        ? wanted.getObjectType() == rule.target().toClass()
                        : wanted.getResolvableType().isAssignableFrom(rule.target()))
                .toList();
        for (Rule rule : rules) {
            if (rule.source().isInstance(value)) {
                return rule.function().apply(value);
            }
        }
        for (Rule rule : rules) {
            Object source = indirectly(stored, value, rule);
            if (source != null) {
                return rule.function().apply(source);
            }
        }
        return value instanceof String text ? json.read(text, wanted) : value;
    }

    /** SQLite gives a Double or a String where a converter to the application's own type takes a BigDecimal or a UUID. */
    private static @Nullable Object indirectly(Function<Class<?>, Object> stored, Object value, Rule rule) {
        Class<?> target = rule.target().toClass();
        boolean suits = target.isEnum()
                ? !(value instanceof Number && rule.source() == String.class)
                : !BeanUtils.isSimpleValueType(target) && !(value instanceof List<?>);
        try {
            return suits && BeanUtils.isSimpleValueType(rule.source()) ? stored.apply(rule.source()) : null;
        } catch (IllegalArgumentException doesNotFit) {
            return null;
        }
    }

    @Override
    public Object attributeConverter(Class<?> type) {
        Object bean = beans.getBeanProvider(type).getIfUnique();
        return bean != null ? bean : beans.createBean(type);
    }

    @SuppressWarnings("unchecked")
    private List<Rule> findConverters() {
        List<Rule> rules = new ArrayList<>();
        for (String name : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Converter.class, false, true)) {
            Converter<Object, ?> converter = (Converter<Object, ?>) beans.getBean(name);
            Class<?> type = ClassUtils.getUserClass(converter);
            ResolvableType generics = ResolvableType.forClass(type).as(Converter.class);
            if (generics.resolveGeneric(1) == null && beans.containsBeanDefinition(name)) {
                // A lambda's types are known only to its @Bean method.
                generics =
                        beans.getMergedBeanDefinition(name).getResolvableType().as(Converter.class);
            }
            Class<?> source = generics.resolveGeneric(0);
            if (source != null
                    && generics.resolveGeneric(1) != null
                    && !MergedAnnotations.from(type).isPresent(WRITING)) {
                rules.add(new Rule(source, generics.getGeneric(1), converter::convert));
            }
        }
        return List.copyOf(rules);
    }
}
