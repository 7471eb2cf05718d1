<tool id="betaalign_simulate" name="BetaAlign simulate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>sequence families with their true alignments</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <!-- Sequence generation; Simulation experiment -->
    <expand macro="program" operation="operation_0230">
        <edam_topic>topic_3524</edam_topic>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
@LINK_SCENARIO@
#if $tree
    ln -s '$tree' tree.nwk &&
#end if
betaalign simulate -o families
    @SCENARIO_OPTION@
    #if $tree
        --tree tree.nwk
    #end if
    --count $count
    --seed $seed
    ]]></command>
    <inputs>
        <expand macro="scenario" help="How the families evolve."/>
        <!-- Two datasets a family, and Galaxy collects at most 10,000 from a job by default. -->
        <param argument="--count" type="integer" value="10" min="1" max="5000" label="Number of families"/>
        <param argument="--tree" type="data" format="newick,txt" optional="true" label="Tree" help="A Newick tree with branch lengths, used for every family in place of the scenario's trees."/>
        <expand macro="seed" help="The same scenario and seed give the same families."/>
    </inputs>
    <outputs>
        <collection name="sequences" type="list" label="${tool.name} on ${on_string}: sequences">
            <discover_datasets directory="families/in" pattern="(?P&lt;designation&gt;.+)\.fa" format="fasta"/>
        </collection>
        <collection name="true_alignments" type="list" label="${tool.name} on ${on_string}: true alignments">
            <discover_datasets directory="families/ref" pattern="(?P&lt;designation&gt;.+)\.fa" format="fasta"/>
        </collection>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <conditional name="scenario">
                <param name="source" value="shipped"/>
                <param name="name" value="dna-short"/>
            </conditional>
            <param name="count" value="2"/>
            <output_collection name="sequences" type="list" count="2">
                <element name="family-000000" ftype="fasta">
                    <assert_contents>
                        <has_line_matching expression="[ACGT]+" n="10"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="true_alignments" type="list" count="2">
                <element name="family-000000" ftype="fasta">
                    <assert_contents>
                        <has_line_matching expression="[-ACGT]+" n="10"/>
                        <has_text text="-"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_num_outputs="2">
            <conditional name="scenario">
                <param name="source" value="history"/>
                <param name="file" value="galaxy/no-indels.toml" ftype="toml"/>
            </conditional>
            <param name="count" value="1"/>
            <param name="tree" value="galaxy/tree.nwk" ftype="newick"/>
            <output_collection name="sequences" type="list" count="1"/>
            <output_collection name="true_alignments" type="list" count="1">
                <element name="family-000000" ftype="fasta">
                    <assert_contents>
                        <has_line_matching expression="&gt;(ant|bee|moth)" n="3"/>
                        <has_line_matching expression="[A-Z]{20}" n="3"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="scenario">
                <param name="source" value="history"/>
                <param name="file" value="galaxy/names-a-file.toml" ftype="txt"/>
            </conditional>
            <param name="tree" value="galaxy/tree.nwk" ftype="newick"/>
            <assert_stderr>
                <has_text text="scenario.toml: tree: a tree needs 2 to 10,000 leaves"/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It evolves sequences along trees, with substitutions, insertions and deletions, so that the true alignment of each
family is known. Use the families to test an aligner. **BetaAlign train** simulates for itself, and does not need them.

## Output

Two collections with the same element names: the unaligned **sequences** and their **true alignments**, both in FASTA.

@SCENARIO_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
