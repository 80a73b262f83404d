"""Mutations of the XML syntax of capacity-scheduler.xml, and of the file that defines a property."""

from xml.sax.saxutils import escape, quoteattr

from ..hadoop_xml import CAPACITY_PREFIX, format_document, format_property

XINCLUDE_NAMESPACE = 'xmlns:xi="http://www.w3.org/2001/XInclude"'


def choose_observable_key(case):
    """Returns a key whose value affects the referee's result, so that a parsing error is observable."""
    return case.choose_value(
        *(key for key in case.properties if key.endswith(("capacity", "queues", "applications", "factor")))
    )


def format_final_element(text):
    return f"    <final>{text}</final>\n"


def duplicate_property(case):
    other_value = case.choose_value(1, 37, "abc", "")
    formatters = [
        lambda name, value: format_property(name, other_value) + format_property(name, value),
        lambda name, value: format_property(name, value) + format_property(name, ""),
        lambda name, value: (
            format_property(name, value, format_final_element("true")) + format_property(name, other_value)
        ),
        lambda name, value: (
            format_property(name, other_value, format_final_element("TRUE")) + format_property(name, value)
        ),
        lambda name, value: (
            format_property(name, other_value, format_final_element(" true ")) + format_property(name, value)
        ),
        lambda name, value: (
            format_property(name, value)
            + format_property(name, "", format_final_element("true"))
            + format_property(name, other_value)
        ),
        lambda name, value: format_property(name, other_value, f"    <value>{escape(str(value))}</value>\n"),
        lambda name, value: format_property(name, value) + f"  <!--\n{format_property(name, other_value)}  -->\n",
    ]
    overriding_formatters = [
        lambda name, value: format_property(name, value) + format_property(name, other_value),
        lambda name, value: (
            format_property(name, other_value, format_final_element("true")) + format_property(name, value)
        ),
    ]
    case.property_formatters[choose_observable_key(case)] = case.choose_biased_value(formatters, overriding_formatters)


def use_attribute_syntax(case):
    def format_attributes(name, value, extra_attributes=""):
        return f"  <property name={quoteattr(name)} value={quoteattr(str(value))}{extra_attributes}/>\n"

    formatters = [
        format_attributes,
        lambda name, value: format_attributes(name, value, ' final="true"') + format_property(name, 1),
        lambda name, value: f'  <property name="{name}" value="1"><value>{escape(str(value))}</value></property>\n',
        lambda name, value: f"  <property value={quoteattr(str(value))}><name>{name}</name></property>\n",
    ]
    for _ in range(case.choose_value(1, 3)):
        case.property_formatters[choose_observable_key(case)] = case.choose_biased_value(
            formatters * 2, formatters + [lambda name, _: format_attributes(name, "")]
        )


def insert_markup(case):
    def create_property_formatter(format_value):
        return lambda name, value: (
            f"  <property><name>{name}</name><value>{format_value(str(value))}</value></property>\n"
        )

    case.property_formatters[choose_observable_key(case)] = case.choose_value(
        create_property_formatter(lambda value: f"<![CDATA[{value}]]>"),
        create_property_formatter(lambda value: f"{value[:1]}<!-- was more -->{value[1:]}"),
        create_property_formatter(lambda value: f"{value[:1]}<b>{value[1:2]}</b>{value[2:]}"),
        create_property_formatter(lambda value: "".join(f"&#{ord(character)};" for character in value)),
        lambda name, value: format_property(
            f"\n      {name}\n    ", value, "    <description>Set by hand.</description>\n"
        ),
        lambda name, value: f"  <configuration>\n{format_property(name, value)}  </configuration>\n",
        lambda name, value: f"  <group>\n{format_property(name, value)}  </group>\n",
        lambda name, value: format_property(name, value) + "  <property><value>1</value></property>\n",
        lambda name, value: format_property(name, value).replace("property>", "Property>"),
        lambda name, value: format_property(name.replace("root", "Root"), value),
    )


def use_variable_expansion(case):
    reference, definitions = case.choose_biased_value(
        [
            ("${share}", {"share": "VALUE"}),
            ("${outer}", {"outer": "${inner}", "inner": "VALUE"}),
            ("${share.${site}}", {"site": "east", "share.east": "VALUE"}),
            ("${env.HEADROOM_NEVER_SET:-VALUE}", {}),
        ],
        [("${undefined}", {}), ("${ping}", {"ping": "${pong}", "pong": "${ping}"}), ("${ share }", {"share": "VALUE"})],
    )

    def format_variable_definitions(name, value):
        properties = {name: reference} | definitions
        return "".join(format_property(key, text.replace("VALUE", str(value))) for key, text in properties.items())

    case.property_formatters[choose_observable_key(case)] = format_variable_definitions


def move_properties_to_include(case):
    moved_properties = {
        key: case.properties.pop(key) for key in dict.fromkeys(choose_observable_key(case) for _ in range(3))
    }
    elements = "".join(format_property(CAPACITY_PREFIX + key, value) for key, value in moved_properties.items())
    name = f"included-{len(case.extra_files) + 1}.xml"
    case.extra_files[name] = format_document([elements])
    include_xml = f'  <xi:include {XINCLUDE_NAMESPACE} href="{name}"/>\n'
    fallback_xml = (
        f'  <xi:include {XINCLUDE_NAMESPACE} href="absent.xml"><xi:fallback>\n{elements}  </xi:fallback></xi:include>\n'
    )
    override_xml = format_property(CAPACITY_PREFIX + next(iter(moved_properties)), 1) + include_xml
    tag = case.choose_value(
        include_xml, include_xml, include_xml, override_xml, fallback_xml, include_xml.replace(name, "absent.xml")
    )
    case.text_transforms.append(lambda text: f"{tag}</configuration>".join(text.rsplit("</configuration>", 1)))


def move_properties_to_yarn_site(case):
    for key in dict.fromkeys(choose_observable_key(case) for _ in range(case.choose_value(1, 3))):
        case.site_properties[CAPACITY_PREFIX + key] = case.properties.pop(key) if case.generate_boolean(0.7) else 1


def add_site_property_to_scheduler_file(case):
    key, value = case.choose_value(
        ("maximum-allocation-mb", 4096),
        ("maximum-allocation-mb", 16384),
        ("maximum-allocation-vcores", 2),
        ("minimum-allocation-mb", 256),
        ("minimum-allocation-mb", 3072),
    )
    property_xml = format_property(f"yarn.scheduler.{key}", value)
    case.text_transforms.append(lambda text: text.replace("<configuration>\n", "<configuration>\n" + property_xml, 1))


def replace_prefix_with_entity(text):
    text = text.replace("?>", '?>\n<!DOCTYPE configuration [<!ENTITY cs "yarn.scheduler.capacity">]>', 1)
    return text.replace("<name>yarn.scheduler.capacity", "<name>&cs;")


def transform_document(case):
    valid_transforms = [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("configuration>", "settings>"),
        lambda text: text.partition("\n")[2],
        replace_prefix_with_entity,
    ]
    invalid_transforms = [lambda text: "\n" + text, lambda text: text + "<configuration/>\n", lambda text: text[:-8]]
    case.text_transforms.append(case.choose_biased_value(valid_transforms, invalid_transforms))


MUTATIONS = [
    *[move_properties_to_yarn_site] * 2,
    *[move_properties_to_include] * 2,
    *[duplicate_property] * 2,
    use_attribute_syntax,
    *[insert_markup] * 2,
    *[use_variable_expansion] * 2,
    add_site_property_to_scheduler_file,
    transform_document,
]
