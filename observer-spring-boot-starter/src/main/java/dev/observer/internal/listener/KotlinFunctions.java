package dev.observer.internal.listener;

import dev.observer.internal.binding.ValueClass;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.util.regex.Pattern;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;

/** What Kotlin's compiler changes in a listener method's signature. It needs no Kotlin library for a Java method. */
final class KotlinFunctions {
    /** The hash that follows the name of a function which takes a value class. */
    private static final Pattern MANGLED = Pattern.compile(".+-[\\w-]{7}");

    private KotlinFunctions() {}

    /** Without the continuation that a suspending function takes last. */
    static int parameterCount(Method method) {
        return method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
    }

    static void requireLibraries(Method method) {
        if (KotlinDetector.isSuspendingFunction(method)
                && !ClassUtils.isPresent("kotlinx.coroutines.BuildersKt", KotlinFunctions.class.getClassLoader())) {
            throw missing(method, "is a suspending function", "org.jetbrains.kotlinx:kotlinx-coroutines-core");
        }
        if (KotlinDetector.isKotlinType(method.getDeclaringClass())
                && !KotlinDetector.isKotlinReflectPresent()
                && MANGLED.matcher(method.getName()).matches()) {
            throw missing(method, "takes a value class", "org.jetbrains.kotlin:kotlin-reflect");
        }
    }

    private static ConfigurationException missing(Method method, String trait, String library) {
        return new ConfigurationException(
                "Listener method " + ChangeListenerMethod.describe(method) + " " + trait
                        + ", and the library for that is missing.",
                "Add " + library + ".");
    }

    /** The value class of the first parameter, if the JVM's method takes the wrapped value in its place. */
    static @Nullable Class<?> inlinedParameter(Method method) {
        Class<?> declared = parameterCount(method) > 0
                        && KotlinDetector.isKotlinReflectPresent()
                        && KotlinDetector.isKotlinType(method.getDeclaringClass())
                ? Reflection.firstParameter(method)
                : null;
        return declared != null && ValueClass.of(declared) != null && !declared.equals(method.getParameterTypes()[0])
                ? declared
                : null;
    }

    /** Loaded only if the application has kotlin-reflect. */
    private static final class Reflection {
        static @Nullable Class<?> firstParameter(Method method) {
            KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
            if (function == null) {
                return null;
            }
            for (KParameter parameter : function.getParameters()) {
                if (parameter.getKind() != KParameter.Kind.INSTANCE) {
                    return parameter.getType().getClassifier() instanceof KClass<?> type
                            ? JvmClassMappingKt.getJavaClass(type)
                            : null;
                }
            }
            return null;
        }
    }
}
