package override_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/override"
)

func TestParsedIntegersAreExact(t *testing.T) {
	for text, want := range map[string]uint64{
		"true": 1, "010": 10, "0xffu": 255, "3.0": 3, "9007199254740993": 1<<53 + 1, "9007199254740993.0": 1<<53 + 1,
		"0xffffffffffffffff": math.MaxUint64, "18446744073709551615lu": math.MaxUint64, "1e19": 1e19,
	} {
		value, err := override.Parse(text)
		require.NoError(t, err, text)
		bits, ok := value.Bits(64, false)
		assert.True(t, ok, text)
		assert.Equal(t, want, bits, text)
		assert.False(t, value.MayBeRounded(), text)
	}
	for _, text := range []string{"", "nan", "inf", "1e999", "1x", "yes"} {
		_, err := override.Parse(text)
		assert.Error(t, err, text)
	}
}

func TestBitsRefusesWhatDoesNotFit(t *testing.T) {
	for _, c := range []struct {
		text         string
		width        int
		signed, fits bool
	}{
		{"-128", 8, true, true}, {"-129", 8, true, false}, {"127", 8, true, true}, {"128", 8, true, false},
		{"255", 8, false, true}, {"256", 8, false, false}, {"-1", 64, false, false}, {"0.5", 32, true, false},
		{"-9223372036854775808", 64, true, true}, {"-9223372036854775809", 64, true, false},
		{"9223372036854775808", 64, true, false}, {"18446744073709551616", 64, false, false}, {"1e300", 64, false, false},
	} {
		value, err := override.Parse(c.text)
		require.NoError(t, err)
		_, fits := value.Bits(c.width, c.signed)
		assert.Equal(t, c.fits, fits, "%+v", c)
	}
	_, fits := override.Integer(nil).Bits(32, false)
	assert.False(t, fits)
}

func TestSplitKeepsOnlyLargeIntegersApart(t *testing.T) {
	large := big.NewInt(1<<53 + 1)
	floats, integers := override.Split(override.Merge(map[string]float64{"a": 0.5, "b": 1}, map[string]*big.Int{"b": big.NewInt(2), "c": large}))
	assert.Equal(t, map[string]float64{"a": 0.5, "b": 2}, floats)
	assert.Equal(t, map[string]*big.Int{"c": large}, integers)
}
