package summary

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
)

// Word spells a name from the protos as the command does: rbf_network is rbf-network.
func Word[S ~string](name S) string {
	return strings.ToLower(strings.ReplaceAll(string(name), "_", "-"))
}

// EnumWord spells an enum's value without its prefix: KERNEL_THIN_PLATE is thin-plate.
func EnumWord(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	value := enum.Values().ByNumber(number)
	if value == nil { // a newer server's
		return fmt.Sprint(number)
	}
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	return Word(strings.TrimPrefix(string(value.Name()), prefix))
}

// ValueName is [EnumWord] for a generated enum.
func ValueName(value protoreflect.Enum) string { return EnumWord(value.Descriptor(), value.Number()) }

// FlagName returns the flag that sets a parameter. A number and its rule share one.
func FlagName(field protoreflect.FieldDescriptor) string {
	return Word(strings.TrimSuffix(string(field.Name()), "_rule"))
}

// flags spells a spec as the flags that would fit it again.
func flags(spec *basisv1.FitSpec) []string {
	var all []string
	if params := client.Params(spec); params != nil {
		message := params.ProtoReflect()
		fields := message.Descriptor().Fields()
		for i := range fields.Len() {
			field := fields.Get(i)
			switch value := spell(field, message.Get(field)); {
			case !message.Has(field), value == "false":
			case value == "true":
				all = append(all, "--"+FlagName(field))
			default:
				all = append(all, "--"+FlagName(field)+" "+value)
			}
		}
	}
	if spec.GetStandardize() {
		all = append(all, "--standardize")
	}
	if spec.GetThrough() != "" {
		all = append(all, "--through "+spec.Through)
	}
	if spec.GetSeed() != 0 {
		all = append(all, fmt.Sprint("--seed ", spec.GetSeed()))
	}
	return all
}

func spell(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	var items []string
	switch v := value.Interface().(type) {
	case protoreflect.EnumNumber:
		return EnumWord(field.Enum(), v)
	case float64:
		return fmt.Sprintf("%.6g", v)
	case protoreflect.List:
		for i := range v.Len() {
			items = append(items, spell(field, v.Get(i)))
		}
	case protoreflect.Map:
		for key, entry := range v.Range {
			items = append(items, key.String()+"="+spell(field, entry))
		}
		slices.Sort(items)
	default:
		return value.String()
	}
	return strings.ReplaceAll(abridge(items), ", ", ",")
}
